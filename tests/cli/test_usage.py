"""The usage log, and its sums."""

import json
import os
import re

import pytest
from referee import USERS, public_simulator
from simulator import GIB, ROOT, eventually, gpu, user
from usage_lines import HOUR, usage_line


@pytest.fixture
def log(sim):
    folder = sim.folder / "usage"
    folder.mkdir()
    sim.write_system({"etc/gpudibs.json": json.dumps({"usage_log": str(folder)})})
    return folder


def sums(sim, *options, **how):
    return {one.pop("user"): one for one in sim.json("usage", *options, **how)["users"]}


def leads_by_far(found, name):
    """Whether the user has two GPU-seconds more than all the others together."""
    seconds = {user: one["gpu_seconds"] for user, one in found.items()}
    return seconds.pop(name, 0) > sum(seconds.values()) + 2


def test_a_job_that_idles_within_a_hold_adds_no_idle_time(sim, log):
    lines = [
        usage_line("alice", 0, 10 * HOUR, "a:1000", idle=5 * HOUR, kind="hold"),
        usage_line("alice", HOUR, 2 * HOUR, "a:1000", idle=2 * HOUR),
        usage_line("alice", HOUR, HOUR, "b:500", idle=HOUR),
    ]
    (log / "x.usage").write_text("".join(lines))
    assert sums(sim)["alice"]["idle_gpu_seconds"] == 5.5 * 3600


def test_shares_are_fractions_and_jobs_within_a_hold_count_once(sim, log):
    lines = [
        usage_line("alice", 0, 2 * HOUR, "a:1000,b:1000", idle=HOUR, waited=5000),
        usage_line("bob", 0, 4 * HOUR, "c:250", kind="hold"),
        usage_line("bob", HOUR, HOUR, "c:500", waited=2000),
    ]
    (log / "x.usage").write_text("".join(lines))
    assert sums(sim) == {
        "alice": {
            "gpu_seconds": 14400,
            "idle_gpu_seconds": 7200,
            "claims": 1,
            "wait_seconds": 5,
            "longest_wait_seconds": 5,
        },
        "bob": {
            "gpu_seconds": 4500,
            "idle_gpu_seconds": 0,
            "claims": 2,
            "wait_seconds": 2,
            "longest_wait_seconds": 2,
        },
    }
    assert sim.out("usage").splitlines()[1].split()[:4] == ["alice", "4.00", "2.00", "1"]
    assert "█" in sim.on_terminal("usage")
    assert "█" not in sim.out("usage")


def test_since_cuts_a_claim_that_spans_it(sim, log):
    (log / "x.usage").write_text(
        usage_line("old", 0, HOUR, "a:1000") + usage_line("alice", 23 * HOUR, 3 * HOUR, "a:1000")
    )
    assert {name: one["gpu_seconds"] for name, one in sums(sim, "--since", "1970-01-02").items()} == {
        "alice": 7200
    }
    assert sums(sim, "--since", "7d") == {}
    assert "is not a day" in sim.run("usage", "--since", "2026-02-30", code=2).stderr


def test_torn_and_newer_lines_lose_only_themselves_and_version_one_opens(sim, log):
    stored = (ROOT / "tests/data/usage-v1").read_text().rstrip()
    (log / "x.usage").write_text(stored[:30] + stored + "\n2 of a later release")
    report = sim.json("usage")
    assert [(one["user"], one["gpu_seconds"]) for one in report["users"]] == [("alice", 5400)]
    assert "left out 2 lines" in report["warnings"][0]


def test_every_kind_of_claim_is_recorded_once_without_its_command(sim, log):
    sim.set([gpu()] * 2)
    crowd = [sim.start("run", "--per-gpu", "8", "true", **user("crowd")) for _ in range(24)]
    assert [one.wait() for one in crowd] == [0] * 24
    sim.run("run", "gpudibs", "run", "sleep", "0.5", **user("nested"))
    sim.run("sweep", "--grid", "secret=1..3", "--", "echo", "{secret}", **user("sweeper"))
    sim.run("release", sim.out("hold", "--during", "1h", **user("holder")), **user("holder"))
    eventually(lambda: sim.supervisors() == [])
    found = sums(sim)
    assert {name: one["claims"] for name, one in found.items()} == {
        "crowd": 24,
        "nested": 1,
        "sweeper": 3,
        "holder": 1,
    }
    assert found["nested"]["gpu_seconds"] >= 0.5
    assert not re.search("secret|sleep|echo", "".join(file.read_text() for file in log.iterdir()))


def test_a_killed_program_keeps_its_time_and_waits_and_idleness_are_counted(sim, log):
    sim.set([gpu()])
    program = sim.start_python("kept = gpudibs.claim(); print(); input()", **user("idler"))
    program.stdout.readline()
    waiter = sim.waiting(**user("worker"))
    eventually(lambda: sums(sim)["idler"]["gpu_seconds"] >= 2)
    program.kill()
    waiter.gpus()
    sim.set([gpu(utilization=90, used=9 * GIB)])
    eventually(lambda: sums(sim).get("worker", {}).get("gpu_seconds", 0) >= 2)
    idler, worker = sums(sim)["idler"], sums(sim)["worker"]
    assert idler["idle_gpu_seconds"] == pytest.approx(idler["gpu_seconds"])
    assert (worker["idle_gpu_seconds"] < 1.5, worker["wait_seconds"] > 0.5) == (True, True)
    assert sim.evaluate("sorted(one.user for one in gpudibs.usage('1h'))")[0] == ["idler", "worker"]


def test_a_log_that_cant_be_written_stops_no_job(sim, log):
    log.rmdir()
    assert sim.out("run", "echo", "ran") == "ran"
    assert "can't read the usage log" in sim.run("usage", code=2).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="three real users need root")
def test_the_administrators_page_with_three_users():
    """Its commands, with this test's folders for the machine's."""
    page = (ROOT / "docs/administering.md").read_text()
    with public_simulator() as sim:
        (sim.sysroot / "etc").mkdir()
        (script,) = re.findall(r'^```sh title="the rules, as root"\n(.*?)^```$', page, re.M | re.S)
        sim.execute(
            [
                "sh",
                "-ec",
                script.replace("/etc/", f"{sim.sysroot}/etc/").replace("/var/log/", f"{sim.folder}/"),
            ]
        )
        alice, bob, carol = *USERS, {"user": 61003, "group": 61003, "extra_groups": []}
        assert "GPU 0 is reserved" in sim.run("doctor", "--json", code=None, **alice).stdout
        job = sim.running("-n", "4", "--label", "thesis", umask=0o077, **alice)
        assert "0" not in job.gpus()
        assert "max_gpus_per_user" in sim.run("run", "--no-wait", "true", code=124, **alice).stderr
        sim.run("hold", "--during", "2d", code=2, **bob)
        hold = sim.out("hold", "--during", "8h", **bob)
        sim.run("run", "--per-gpu", "4", "sleep", "0.2", **carol)
        assert "thesis" in sim.out("status", **carol)
        sim.run("release", hold, code=2, **carol)
        sim.run("release", hold)
        eventually(lambda: leads_by_far(sums(sim), "61001"))
        job.end()
        eventually(lambda: sim.supervisors() == [])
        assert next(iter(sums(sim, "--since", "30d", **bob))) == "61001"
        assert sums(sim).keys() == {"61001", "61002", "61003"}
