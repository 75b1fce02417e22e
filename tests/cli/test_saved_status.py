"""A saved `status --json` answers as its machine did."""

import json

import pytest
from simulator import GIB, eventually, gpu, not_under_qemu, user

REQUESTS = ["-n all", "-n all --idle", "-n all --mem 35G", "-n all --mem 45G", "-n all --per-gpu 2"]


@pytest.fixture
def claimed(sim):
    """Claims of each sort. The promise on GPU 1 is partly allocated, by a child of its job."""
    sim.set([gpu()] * 6)
    sim.running("--only", "0", **user("alice"))
    job = sim.start(
        "run", "--only", "1", "--mem", "40G", "sh", "-c", "sleep 600 & echo $!; wait", **user("bob")
    )
    sim.allocate(1, int(job.stdout.readline()), 30 * GIB)
    for _ in range(2):
        sim.running("--only", "2", "--per-gpu", "2", **user("bob"))
    sim.run("hold", "--only", "3", "--during", "1h", **user("alice"))
    sim.run("hold", "--only", "4", "--during", "1h")
    sim.waiting("--only", "0", **user("bob"))
    (sim.folder / "status.json").write_text(sim.out("status", "--json"))
    return sim


def elsewhere(sim, *arguments, **options):
    env = {"GPUDIBS_DIR": str(sim.folder / "another folder"), "GPUDIBS_FROM": "status.json"}
    return sim.json(*arguments, env=env, **options)


def test_each_pick_is_the_same(claimed):
    for request in map(str.split, REQUESTS):
        live = claimed.json("pick", *request)
        assert elsewhere(claimed, "pick", *request) == live
        assert claimed.json("pick", *request, "--from", "status.json") == live  # no claim counts twice
        assert {0, 3} <= {one["index"] for one in live["passed_over"]}


@not_under_qemu("it makes up a process's own start time")
def test_allocated_memory_is_not_counted_again_as_promised(claimed):
    assert elsewhere(claimed, "pick", "--only", "1", "--mem", "35G")["picked"]


def test_the_claims_and_the_queue_are_shown(claimed):
    saved, shown = json.loads((claimed.folder / "status.json").read_text()), elsewhere(claimed, "status")
    assert (len(saved["claims"]), len(saved["queue"])) == (6, 1)
    assert [shown[key] for key in ("claims", "queue", "time")] == [
        saved[key] for key in ("claims", "queue", "time")
    ]


def test_a_run_respects_them_after_they_have_ended(claimed):
    claimed.stop_all()
    eventually(lambda: claimed.held() == [])
    refusal = claimed.run("run", "--from", "status.json", "--only", "0", "--no-wait", "true", code=124)
    assert "held by alice" in refusal.stderr


def test_a_snapshot_may_use_a_statuss_keys_for_notes_of_its_own(sim):
    notes = {"time": "2026-01-02", "queue": "gpu", "claims": {"alice": 1}}
    (sim.folder / "noted.json").write_text(json.dumps(sim.json("snapshot") | notes))
    assert sim.out("pick", "--from", "noted.json") == sim.out("pick")
