"""A job that leaves its claim is understood before it runs, or is seen and dealt with."""

import json
import shlex
import signal
import time

import pytest
from simulator import GIB, MIB, eventually, gpu, is_alive, not_under_qemu, user, uuid
from sweeps import gated, job_of, lines_of, submit, write_jobs

pytestmark = not_under_qemu("it makes up a process's own start time, by which jobs are found")

SHOW = "printenv CUDA_VISIBLE_DEVICES"


@pytest.mark.parametrize(
    ("command", "same"),
    [
        ("CUDA_VISIBLE_DEVICES=3 true", "use --only 3"),
        ("A=1 HIP_VISIBLE_DEVICES=3,1 true", "use -n 2 --only 3,1"),
        (f"nohup /usr/bin/env -u A CUDA_VISIBLE_DEVICES={uuid(2)} true", f"use --only {uuid(2)}"),
        ("bash -c 'cd /; CUDA_VISIBLE_DEVICES=3 true'", "use --only 3"),
        ("""sh -ec 'export CUDA_VISIBLE_DEVICES="0,2"\ntrue'""", "use -n 2 --only 0,2"),
        ("bash -c 'CUDA_VISIBLE_DEVICES=0 true & CUDA_VISIBLE_DEVICES=1 true'", "use -n 2 --only 0,1"),
    ],
)
def test_a_command_that_names_its_gpus_is_refused_with_the_request_that_means_the_same(sim, command, same):
    for start, code in ((["run"], 125), (["submit"], 2), (["sweep", "--grid", "a=1,2"], 2)):
        assert same in sim.run(*start, "--", *shlex.split(command), "{a}", code=code).stderr


@pytest.mark.parametrize(
    "command",
    [
        "echo CUDA_VISIBLE_DEVICES=0",
        "sh -c 'echo CUDA_VISIBLE_DEVICES=0 # CUDA_VISIBLE_DEVICES=1'",
        "sh -c 'CUDA_VISIBLE_DEVICES=$GPUDIBS_UUIDS true'",
        "env CUDA_VISIBLE_DEVICES= true",
        "CUDA_VISIBLE_DEVICES=-1 true",
    ],
)
def test_a_command_that_names_no_gpu_runs(sim, command):
    assert sim.run("run", "--", *shlex.split(command)).stderr == ""


def test_a_line_gets_as_many_gpus_as_it_names(sim):
    masks = {
        f"CUDA_VISIBLE_DEVICES=0,1,2 {SHOW}": ["4,5,6"],
        SHOW: ["4,5"],
        f"env CUDA_VISIBLE_DEVICES=0 {SHOW}": ["4"],
        f"export CUDA_VISIBLE_DEVICES=; true; CUDA_VISIBLE_DEVICES=0 {SHOW}": ["4"],
        f"unset CUDA_VISIBLE_DEVICES; CUDA_VISIBLE_DEVICES=0,1 {SHOW}": ["4,5"],
        f"bash -c 'CUDA_VISIBLE_DEVICES=1 {SHOW}'": ["4"],
        f"export CUDA_VISIBLE_DEVICES=0; {SHOW}; CUDA_VISIBLE_DEVICES=1,2 {SHOW} | cat": ["4", "5,6"],
        f"CUDA_VISIBLE_DEVICES={uuid(0)} {SHOW} && CUDA_VISIBLE_DEVICES={uuid(0)} {SHOW}": ["4", "4"],
    }
    write_jobs(sim, *masks)
    result = sim.run("sweep", "--json", "-n", "2", "--only", "4-6", "--jobs", "1", "jobs.txt")
    assert [lines_of(sim, job["log"]) for job in json.loads(result.stdout)["jobs"]] == list(masks.values())
    assert result.stderr.count("names its own GPUs") == 1


def test_a_line_that_names_too_many_gpus_is_refused_before_any_runs(sim):
    sim.set([gpu()] * 2)
    write_jobs(sim, "touch ran", "CUDA_VISIBLE_DEVICES=0,1,2 true")
    assert (
        "job 2 names its own GPUs, and this machine can never" in sim.run("sweep", "jobs.txt", code=1).stderr
    )
    assert not (sim.folder / "ran").exists()


def holders(sim):
    return sorted((one["index"], claim["user"]) for claim in sim.held() for one in claim["gpus"])


def set_site(sim, **rules):
    (sim.folder / "site.json").write_text(json.dumps(rules))
    sim.env["GPUDIBS_SITE"] = "site.json"


def test_a_free_gpu_is_taken_in_until_the_job_ends(sim):
    job = sim.running("--only", "5", **user("alice"))
    sim.allocate(0, job.pid, 9 * GIB)
    assert "is on GPU 0, outside its claim, which has now taken that GPU in" in job.process.stderr.readline()
    assert holders(sim) == [(0, "alice"), (5, "alice")]
    assert "outside its" not in sim.out("status")
    sim.run("run", "--no-wait", "--only", "0", "--mem", "1G", "true", code=124)
    job.end()
    eventually(lambda: not sim.held())


@pytest.mark.parametrize("why", ["max_gpus_per_user", "outside CUDA_VISIBLE_DEVICES=5", "in use"])
def test_the_house_rules_can_keep_a_gpu_from_being_taken_in(sim, why):
    if why == "max_gpus_per_user":
        set_site(sim, max_gpus_per_user=1)
    if why == "in use":
        sim.set([gpu(used=20 * GIB)] + [gpu()] * 7)
    job = sim.running("--only", "5", env={"CUDA_VISIBLE_DEVICES": "5"} if "CUDA" in why else {})
    sim.allocate(0, job.pid, 9 * GIB)
    assert why in job.process.stderr.readline().partition("which can't take that GPU in")[2]
    assert len(sim.held()) == 1
    assert is_alive(job.pid)


def test_a_gpu_that_a_yielding_job_took_in_is_given_up_like_its_others(sim):
    job = sim.running("--only", "5", "--yield")
    sim.allocate(0, job.pid, 9 * GIB)
    assert "taken that GPU in" in job.process.stderr.readline()
    waiter = sim.job("--only", "0")
    assert job.process.wait() == -signal.SIGTERM
    assert waiter.gpus() == "0"


def test_a_run_on_a_reserved_gpu_is_stopped_with_its_grace(sim):
    set_site(sim, reserved={"0": "for teaching"})
    script = "trap 'sleep 0.2; exit 7' TERM; echo; while :; do sleep 0.05; done"
    job = sim.start("run", "--", "sh", "-c", script)
    job.stdout.readline()
    sim.allocate(0, job.pid, 9 * GIB)
    assert job.wait() == 7
    assert "is on GPU 0, outside its claim, and that GPU is reserved: for teaching" in job.stderr.read()


@pytest.mark.parametrize("start", ["submit", "sweep"])
def test_a_job_on_a_colleagues_gpu_is_told_of_a_context_and_stopped_for_work(sim, start):
    colleague = sim.running("--only", "0", "--label", "thesis", **user("bob"))
    write_jobs(sim, gated("started", "never"))
    id = (
        submit(sim, gated("started", "never"))
        if start == "submit"
        else sim.out("sweep", "--detach", "jobs.txt") + ".1"
    )
    pid = int(eventually(lambda: lines_of(sim, "started"))[0])
    sim.allocate(0, pid, 400 * MIB)
    eventually(lambda: "has a small context on GPU 0" in sim.out("logs", id))
    assert is_alive(pid)
    sim.allocate(0, pid, 9 * GIB)
    sim.run("wait", code=1)
    job = job_of(sim, id) if start == "submit" else sim.json("results")["jobs"][0]
    assert (job["state"], job["cause_kind"]) == ("failed", "escape")
    assert f"pid {pid} (" in job["cause"]
    assert "held by bob (thesis)" in job["cause"]
    assert job["cause"] in sim.out("logs", id)
    assert "small context" in job["note"]
    assert is_alive(colleague.pid)


@pytest.mark.uninstrumented
def test_an_old_job_is_still_watched(sim):
    sim.skip_clock(0)
    job = sim.running("--only", "5")
    (supervisor,) = sim.supervisors()
    sim.skip_clock(3600)
    eventually(lambda: sim.readings(supervisor))
    sim.allocate(0, job.pid, 9 * GIB)
    sim.skip_clock(3660)
    assert "taken that GPU in" in job.process.stderr.readline()


def test_watching_rests_ten_times_as_long_as_a_reading_takes(sim):
    submit(sim, gated("started", "never"))
    eventually(lambda: lines_of(sim, "started"))
    sim.set([gpu()] * 8, delay={"nvmlDeviceGetCount_v2": 100_000})
    sim.log.write_text("")
    start = time.monotonic()
    eventually(lambda: [function for _, function in sim.calls()].count("nvmlDeviceGetCount_v2") >= 6)
    assert time.monotonic() - start > 3  # a busy machine only makes it longer


def test_the_owner_is_told_once_of_an_outsider_and_of_growing_past_the_share(sim):
    id = submit(sim, gated("started", "gate"), "--only", "0", "--mem", "10G")
    pid = int(eventually(lambda: lines_of(sim, "started"))[0])
    outsider = sim.spawn(["cat"])
    sim.allocate(0, outsider.pid, 5 * GIB)
    eventually(lambda: f"an outsider, pid {outsider.pid} (" in sim.out("logs", id))
    sim.allocate(0, pid, 12 * GIB)
    eventually(lambda: "above its share" in sim.out("logs", id))
    (sim.folder / "gate").touch()
    sim.run("wait", id)
    for told in (sim.out("logs", id), job_of(sim, id)["note"]):
        assert told.count("'s cat), has 5.0 GiB of this claim's GPU 0") == 1
        assert told.count("the job uses 12.0 GiB of GPU 0, above its share of 10.0 GiB") == 1


def test_a_programs_claim_is_only_told_through_logging(sim):
    sim.running("--only", "0", **user("bob"))
    program = sim.start_python("""
        import logging
        logging.basicConfig(format="%(name)s %(levelname)s %(message)s")
        with gpudibs.claim(only=[5]):
            print()
            input()
    """)
    program.stdout.readline()
    for index in (0, 1):
        sim.allocate(index, program.pid, 9 * GIB)
        told = program.stderr.readline()
        assert told.startswith("gpudibs WARNING")
        assert f"is on GPU {index}, outside its claim" in told
    assert [index for index, _ in holders(sim)] == [0, 5]
    assert program.communicate("\n") == ("", "")
    assert program.returncode == 0
