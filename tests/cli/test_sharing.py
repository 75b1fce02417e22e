"""Sized claims, holds, and how `pick` and `status` treat claims."""

import subprocess

import pytest
from simulator import GIB, USABLE, eventually, gpu, not_under_qemu, used, user, uuid


def fits(sim, *request, **options):
    code = sim.run("run", "--no-wait", *request, "true", code=None, **options).returncode
    assert code in (0, 124)
    return code == 0


@not_under_qemu("it makes up a process's own start time")
def test_a_promise_counts_once(sim):
    sim.set([gpu()])
    job = sim.running("--mem", "50G")
    for allocation in (0, 20, 30):
        sim.allocate(0, job.pid, allocation * GIB)
        assert fits(sim, "--mem", "29G")
        assert not fits(sim, "--mem", "30G")
    assert not fits(sim)
    sim.allocate(0, job.pid, 10 * GIB)  # beyond its promise
    assert not fits(sim, "--mem", "29G")


@not_under_qemu("it makes up a process's own start time")
def test_a_jobs_children_count_as_the_job(sim):
    sim.set([gpu()])
    job = sim.start("run", "--mem", "50G", "sh", "-c", "sleep 600 & echo $!; wait")
    sim.allocate(0, int(job.stdout.readline()), 50 * GIB)
    assert fits(sim, "--mem", "29G")
    assert sim.out("pick", "--mem", "29G") == "0"


@pytest.mark.parametrize("hidden", [{}, {"unlisted": 1}])
def test_an_outsider_does_not_use_up_a_promise(sim, hidden):
    sim.set([gpu()])
    sim.running("--mem", "40G")
    sim.allocate(0, sim.spawn(["cat"]).pid, 30 * GIB, **hidden)
    assert fits(sim, "--mem", "9G")
    assert not fits(sim, "--mem", "10G")
    assert sim.reasons("--mem", "10G") == {0: "claimed"}


@pytest.mark.parametrize(
    ("share", "jobs"), [(["--per-gpu", "3"], 3), (["--mem", "50%"], 2), (["--per-gpu", "1"], 1)]
)
def test_shares_fill_a_gpu_that_is_not_quite_empty(sim, share, jobs):
    sim.set(used(0.3))
    for _ in range(jobs):
        sim.running(*share)
    assert not fits(sim, *share)
    assert sum(one["gpus"][0]["memory"] for one in sim.held()) <= USABLE


def test_shared_jobs_spread_before_they_stack(sim):
    sim.set([gpu()] * 2)
    assert [sim.running("--per-gpu", "2").gpus() for _ in range(4)] == ["0", "1", "0", "1"]


def test_exclusive_compute_mode_is_never_shared(sim):
    sim.set([gpu(mode=3)])
    sim.running("--mem", "1G")
    assert not fits(sim, "--mem", "1G")


def test_pick_passes_over_claims_and_status_shows_them(sim):
    sim.set([gpu()] * 2)
    job = sim.running(**user("alice\x1b[2J"))
    waiter = sim.waiting("-n", "2", **user("bob"))
    assert sim.reasons() == {0: "claimed"}
    status = sim.json("status")
    (claim,) = status["claims"]
    assert (claim["pid"], claim["kind"], claim["gpus"]) == (
        job.pid,
        "job",
        [{"index": 0, "slice": None, "uuid": uuid(0), "memory": None, "pids": None, "outsiders": 0}],
    )
    assert [(one["user"], one["pid"], one["count"]) for one in status["queue"]] == [("bob", waiter.pid, 2)]
    table = sim.out("status")
    assert all(word in table for word in (claim["id"], "alice", "bob", "2 GPUs", "Jobs are waiting"))
    assert "\x1b" not in table
    assert max(map(len, table.splitlines())) <= 80


def test_a_hold_keeps_gpus_for_its_user(sim):
    sim.set([gpu()] * 3)
    alice, bob = user("alice"), user("bob")
    held = sim.out("hold", "--during", "5m", "--only", "2", **alice)
    assert sim.out("pick", **alice) == "2"
    assert sim.out("pick", "-n", "all", **bob) == "0,1"
    assert [sim.running(**alice).gpus() for _ in range(2)] == ["2", "0"]
    assert "belongs to alice" in sim.run("release", held, code=2, **bob).stderr
    assert "not a hold" in sim.run("release", sim.held()[1]["id"], code=2, **alice).stderr
    second = sim.json("hold", "--during", "5m", **alice)
    assert second["picked"][0]["index"] == 1
    waiter = sim.waiting(**bob)
    sim.run("release", second["id"][:6], **alice)
    assert waiter.gpus() == "1"
    assert "no claim" in sim.run("release", second["id"], code=2, **alice).stderr


def test_a_bad_id_does_not_keep_the_others_held(sim):
    held = sim.out("hold", "--during", "5m")
    assert "no claim 'typo'" in sim.run("release", "typo", held, code=2).stderr
    assert sim.held() == []


def test_a_hold_ends_in_its_time(sim):
    sim.set([gpu()])
    sim.run("hold", "--during", "0.5", **user("alice"))
    assert sim.running(**user("bob")).gpus() == "0"


def test_a_hold_on_a_process(sim):
    process = sim.spawn(["sh", "-c", "sleep 600 & echo $!; wait"], stderr=subprocess.DEVNULL)
    assert "lists no GPU" in sim.run("hold", "--pid", process.pid, code=1).stderr
    sim.allocate(2, process.pid, 5 * GIB)
    sim.allocate(6, int(process.stdout.readline()), 5 * GIB)
    sim.run("hold", "--pid", process.pid, env={"CUDA_VISIBLE_DEVICES": "0"})
    assert [[one["index"] for one in claim["gpus"]] for claim in sim.held()] == [[2, 6]]
    assert "held by" in sim.run("hold", "--pid", process.pid, code=1).stderr
    process.kill()
    eventually(lambda: not sim.held())
    assert "no process" in sim.run("hold", "--pid", 2**22 + 1, code=2).stderr


def test_status_warns_where_claims_protect_less(sim):
    assert sim.json("status")["warnings"] == []
    assert "granted no GPU" in sim.run("status", env={"SLURM_JOB_ID": "7"}).stderr
    assert sim.run("status", env={"SLURM_JOB_ID": "7", "SLURM_JOB_GPUS": "0"}).stderr == ""
    sim.write_system({".dockerenv": ""})
    assert "private to this container" in sim.run("status", env={"GPUDIBS_DIR": "/not-mounted"}).stderr
