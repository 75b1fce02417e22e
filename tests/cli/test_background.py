"""Background jobs: submit, jobs, logs, cancel and wait."""

import json
import os
import signal
import stat
from pathlib import Path

import pytest
from simulator import GIB, eventually, gpu, is_alive, kill_at_once, not_under_qemu, user
from sweeps import gated, job_states, lines_of, submit, write_jobs

pytestmark = not_under_qemu("it makes up a process's own start time, by which jobs are found")


def jobs(sim):
    return sim.json("jobs")["jobs"]


def test_a_job_runs_in_the_callers_folder_and_environment_and_its_log_is_only_its_output(sim):
    (sim.folder / "work").mkdir()
    script = "echo $PWD $SECRET $CUDA_VISIBLE_DEVICES $PYTHONUNBUFFERED; echo oops >&2; exit 3"
    id = submit(
        sim, script, "--only", "5", cwd=sim.folder / "work", env={"SECRET": "a b", "TOKEN": "hunter2"}
    )
    assert "failed (3)" in sim.run("wait", id, code=1).stderr
    assert sim.out("logs", id) == f"{sim.folder}/work a b 5 1\noops"
    (job,) = jobs(sim)
    assert (job["id"], job["state"], job["exit_status"], job["gpus"]) == (id, "failed", 3, "5")
    assert job["submitted"] <= job["started"] <= job["ended"]
    folder = Path(job["log"]).parent
    assert folder == sim.folder / ".local/state/gpudibs" / os.uname().nodename.split(".")[0]
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert not any(b"hunter2" in file.read_bytes() for file in folder.rglob("*") if file.is_file())


def test_a_request_reaches_the_supervisor(sim):
    request = "-n 2-3 --mem 12.5% --by power --tolerate 2G --max-power 250.5 --max-utilization 50 --max-temperature 80 --min-total 40G --min-capability 8.6 --name h100 --vendor nvidia --only 1-6 --exclude 2 --pack"
    id = submit(sim, "echo $CUDA_VISIBLE_DEVICES $GPUDIBS_MEMORY", *request.split())
    sim.run("wait")
    assert sim.out("logs", id) == sim.out(
        "run", *request.split(), "sh", "-c", "echo $CUDA_VISIBLE_DEVICES $GPUDIBS_MEMORY"
    )


def test_jobs_start_in_order_and_first_goes_before_them(sim):
    sim.set([gpu()])
    holder = sim.running(**user("bob"))
    for name in "abcd":
        submit(sim, f"echo {name} >>order")
    submit(sim, "echo urgent >>order", "--first")
    eventually(lambda: jobs(sim)[0]["note"] == "behind your earlier requests")
    assert "\nJob 5: place 1, it needs 1 GPU; GPU 0: claimed, it is held by bob" in sim.out("jobs")
    assert "Jobs 1 to 4: places 2 to 5, behind your earlier requests" in sim.out("jobs")
    holder.end()
    sim.run("wait")
    assert lines_of(sim, "order") == ["urgent", *"abcd"]


def test_only_a_head_loads_the_driver(sim):
    sim.set([gpu()])
    sim.running()
    of_the_running_job = set(sim.supervisors())
    for _ in range(4):
        submit(sim, "true")
    waiting = set(sim.supervisors()) - of_the_running_job
    loaded = ["libnvidia-ml" in Path(f"/proc/{pid}/maps").read_text() for pid in waiting]
    assert len(loaded) == 4
    assert sum(loaded) <= 1


def test_after_waits_for_success_and_cancels_down_the_chain(sim):
    good = submit(sim, gated("started", "go"))
    bad = submit(sim, "exit 1", "--after", good)
    submit(sim, "touch ran", "--after", submit(sim, "touch ran", "--after", bad))
    assert [job["note"] for job in jobs(sim)[1:]] == ["after job 1", "after job 2", "after job 3"]
    (sim.folder / "go").touch()
    sim.run("wait", code=1)
    assert job_states(sim) == ["done", "failed", "cancelled", "cancelled"]
    assert not (sim.folder / "ran").exists()
    sim.run("wait", submit(sim, "true", "--after", good))


def test_cancel_stops_all_descendants_and_starts_no_other_cancelled_job(sim):
    sim.set([gpu()])
    first = submit(
        sim, "(setsid sh -c 'trap \"\" TERM; echo $$ >daemon; exec sleep 300' &); sleep 300", "--grace", "0.5"
    )
    second = submit(sim, "touch ran")
    (daemon,) = eventually(lambda: lines_of(sim, "daemon"))
    sim.run("cancel", first, second)
    assert (job_states(sim), is_alive(daemon), (sim.folder / "ran").exists()) == (
        ["cancelled"] * 2,
        False,
        False,
    )
    eventually(lambda: sim.supervisors() == [])
    sim.run("cancel", first)


def test_a_job_outlives_the_terminal_and_can_be_followed(sim):
    shell = sim.spawn(
        [
            "sh",
            "-c",
            "gpudibs submit -- sh -c 'echo one; until [ -e go ]; do sleep 0.02; done; echo two'; sleep 300",
        ]
    )
    id = shell.stdout.readline().strip()
    os.killpg(shell.pid, signal.SIGHUP)
    follower = sim.start("logs", id, "-f")
    assert follower.stdout.readline() == "one\n"
    (sim.folder / "go").touch()
    assert (follower.stdout.read(), follower.wait(), job_states(sim)) == ("two\n", 0, ["done"])


def test_after_a_reboot_jobs_are_interrupted(sim):
    sim.set([gpu()])
    for _ in range(2):
        submit(sim, gated("started", "go"))
    (pid,) = eventually(lambda: lines_of(sim, "started"))
    kill_at_once(sim.supervisors())
    eventually(lambda: job_states(sim) == ["running", "interrupted"])
    assert len(sim.held()) == 1
    os.killpg(int(pid), signal.SIGKILL)
    eventually(lambda: job_states(sim) == ["interrupted"] * 2)
    sim.run("wait", code=1)


def forget_the_jobs_pid(sim, id):
    """Makes a job's file as it is between the job's start and the next write."""
    (path,) = sim.folder.glob(f".local/state/gpudibs/*/{id}.job")
    with path.open("r+") as file:
        line = file.readline()
        progress = json.loads(line)
        progress.pop("process", None)
        file.seek(0)
        file.write(json.dumps(progress).ljust(len(line) - 1))


@pytest.mark.parametrize("count", [1, 0])
@pytest.mark.parametrize("is_recorded", [True, False], ids=["later", "as it started"])
def test_a_job_whose_supervisors_were_killed_can_be_cancelled(sim, is_recorded, count):
    id = sim.out("submit", "-n", count, "--", "env", "-i", "/bin/sh", "-c", gated("started", "go"))
    (pid,) = eventually(lambda: lines_of(sim, "started"))
    kill_at_once(sim.supervisors())
    eventually(lambda: sim.supervisors() == [])
    if not is_recorded:
        forget_the_jobs_pid(sim, id)
    sim.run("cancel", id)
    assert (job_states(sim), is_alive(pid)) == (["cancelled"], False)


def test_a_job_that_gave_way_queues_again(sim):
    sim.set([gpu()])
    id = submit(sim, "echo try; [ -e go ] || sleep 300", "--yield")
    eventually(lambda: sim.out("logs", id))
    other = sim.running(**user("bob"))
    eventually(lambda: job_states(sim) == ["waiting"])
    (sim.folder / "go").touch()
    other.end()
    sim.run("wait")
    assert sim.out("logs", id) == "try\ngpudibs: it gave way to bob (sh)\n\ngpudibs: running it again\ntry"


def test_a_time_limit_is_a_failure_and_the_peak_is_kept(sim):
    submit(sim, gated("started", "go"), "--time-limit", "4")
    sim.allocate(0, int(eventually(lambda: lines_of(sim, "started"))[0]), 3 * GIB)
    assert "time limit" in sim.run("wait", code=1).stderr
    assert jobs(sim)[0]["peak_memory"] == 3 * GIB


def test_clearing_keeps_live_jobs_and_reuses_no_id(sim):
    live = submit(sim, gated("started", "go"))
    done = submit(sim, "true")
    sim.run("wait", done)
    log = Path(jobs(sim)[1]["log"])
    assert [job["id"] for job in sim.json("jobs", "--clear")["jobs"]] == [live]
    assert not log.exists()
    assert submit(sim, "true") not in (live, done)


def test_a_job_may_submit_the_next(sim):
    submit(sim, "gpudibs submit --after 1 -- touch chained")
    eventually(lambda: job_states(sim) == ["done"] * 2)


def test_a_sweep_that_a_job_detaches_outlives_that_job(sim):
    submit(sim, "gpudibs sweep --detach --grid a=1 -- sleep {a}")
    eventually(lambda: job_states(sim) == ["done"] * 2)


def test_a_stored_job_of_version_one_opens_and_a_newer_one_is_named(sim, request):
    sim.run("wait", submit(sim, "true"))
    folder = Path(jobs(sim)[0]["log"]).parent
    stored = (request.config.rootpath / "tests/data/job-v1").read_text()
    (folder / "7.job").write_text(stored)
    (folder / "8.job").write_text(stored.replace('"gpudibs_job":1', '"gpudibs_job":3'))
    _, old, newer = jobs(sim)
    assert (old["state"], old["command"], old["peak_memory"], old["gpus"]) == (
        "done",
        ["python", "train.py"],
        GIB,
        "3",
    )
    assert "newer gpudibs" in newer["note"]


def test_a_detached_sweep_is_a_job_with_no_claim_of_its_own(sim):
    sim.set([gpu()])
    id = sim.out(
        "sweep",
        "--detach",
        "--sort=-v",
        "--grid",
        "v=1,3,2",
        "--",
        "sh",
        "-c",
        'echo {\\"v\\": {v}} >$GPUDIBS_RESULT',
    )
    sim.run("wait", id)
    assert [line.split()[0] for line in sim.out("logs", id).splitlines() if line.startswith("  ")] == [
        "JOB",
        "2",
        "3",
        "1",
    ]


def test_cancelling_a_detached_sweep_stops_its_jobs(sim):
    write_jobs(sim, *["trap 'exit 0' TERM; echo $$ >>started; sleep 300 & wait"] * 8)
    id = sim.out("sweep", "--detach", "jobs.txt")
    eventually(lambda: len(lines_of(sim, "started")) == 8)
    sim.run("cancel", id)
    assert "0 of 8 jobs done, 8 interrupted" in sim.out("logs", id)
    assert not any(map(is_alive, lines_of(sim, "started")))
    assert sim.held() == []


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("submit", 2, "needs a command"),
        ("submit no-such-program", 2, "can't run"),
        ("submit --after 9 true", 2, "there is no job '9'"),
        ("submit -n 9 true", 1, "can never give"),
        ("logs ../1", 2, "there is no job"),
        ("cancel 1", 2, "there is no job"),
        ("wait 1", 2, "there is no job"),
        ("sweep --detach -n 9 --grid a=1 -- echo {a}", 1, "can never give"),
    ],
)
def test_what_can_be_refused_is_refused_at_once(sim, arguments, code, cause):
    assert cause in sim.run(*arguments.split(), code=code, input="true").stderr
    assert jobs(sim) == []
