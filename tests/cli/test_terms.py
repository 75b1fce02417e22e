"""Claims that end early: --yield, --time-limit and --release-if-idle. And holds that end later."""

import json
import signal

import pytest
from referee import USERS, public_simulator
from simulator import GIB, Job, eventually, gpu, is_alive, not_under_qemu, user
from sweeps import lines_of, write_jobs

pytestmark = not_under_qemu("it makes up a process's own start time, by which jobs are found")


def outlast_idle_limit(sim, seconds):
    """Returns once the only supervisor has sampled its GPU for longer than `seconds`, at four samples a second."""
    (supervisor,) = eventually(sim.supervisors)
    sim.await_readings(supervisor, 4 * seconds + 2)


def script(sim, text, *options, **how):
    """A run of a shell script that prints a line once it is ready."""
    job = Job(sim, sim.start("run", *options, "--", "sh", "-c", text, **how))
    assert job.gpus() is not None
    return job


def test_the_newest_yielding_job_gives_way_to_another_user():
    with public_simulator() as sim:
        sim.set([gpu()] * 2, log=None)
        older, newer = (sim.running("--yield", **USERS[0]) for _ in range(2))
        assert [claim["yields"] for claim in sim.held()] == [True, True]
        assert sim.running(**USERS[-1]).gpus() == newer.gpus()
        assert newer.process.wait() == -signal.SIGTERM
        assert "gpudibs: the job gave way to " in newer.process.stderr.read()
        assert older.process.poll() is None


def test_all_of_a_jobs_processes_get_sigterm_and_then_sigkill(sim):
    sim.set([gpu()])
    text = """
        sh -c 'trap "echo child >>heard; exit" TERM; touch child; while :; do sleep 0.05; done' &
        (setsid sh -c 'trap "" TERM; echo $$ >daemon; exec sleep 300' &)
        trap "echo parent >>heard" TERM
        until [ -s daemon ] && [ -e child ]; do sleep 0.01; done
        echo; while :; do sleep 0.05; done
    """
    job = script(sim, text, "--yield", "--grace", "2")
    bystander = sim.spawn(["cat"])
    assert sim.running(**user("bob")).gpus() == "0"
    assert job.process.wait() == -signal.SIGKILL
    assert sorted(lines_of(sim, "heard")) == ["child", "parent"]
    eventually(lambda: not is_alive(lines_of(sim, "daemon")[0]))
    assert bystander.poll() is None


def test_the_grant_waits_for_the_memory(sim):
    sim.set([gpu()])
    job = sim.running("--yield")
    sim.set([gpu(used=30 * GIB)])
    waiter = sim.waiting(**user("bob"))
    job.process.wait()
    assert waiter.keeps_waiting()
    sim.set([gpu()])
    assert waiter.gpus() == "0"


def test_a_request_that_will_not_wait_evicts_nobody(sim):
    sim.set([gpu()])
    job = sim.running("--yield")
    sim.run("run", "--no-wait", "true", code=124)
    assert (job.process.communicate("still here\n"), job.process.returncode) == (("still here\n", ""), 0)


def test_a_yielding_hold_ends_and_a_held_process_is_stopped(sim):
    sim.set([gpu()] * 2)
    process = sim.spawn(["cat"])
    sim.allocate(0, process.pid, GIB * 5)
    sim.run("hold", "--pid", process.pid, "--yield")
    sim.run("hold", "--during", "1h", "--yield")
    waiter = sim.job("-n", "2", **user("bob"))
    assert (process.wait(), waiter.gpus()) == (-signal.SIGTERM, "0,1")


def test_a_sweeps_job_that_gave_way_runs_again_after_the_waiter(sim):
    sim.set([gpu()])
    write_jobs(sim, "echo sweep >>order; [ -e go ] || exec sleep 300")
    sweep = sim.start("sweep", "--yield", "--json", "jobs.txt")
    eventually(lambda: lines_of(sim, "order"))
    sim.run("run", "--", "sh", "-c", "echo bob >>order; touch go", **user("bob"))
    out, errors = sweep.communicate()
    assert (sweep.returncode, json.loads(out)["jobs"][0]["state"]) == (0, "done")
    assert "interrupted (it gave way to bob" in errors
    assert lines_of(sim, "order") == ["sweep", "bob", "sweep"]


def test_a_time_limit_ends_a_job_and_is_known(sim):
    sim.running("--time-limit", "2h")
    (claim,) = sim.held()
    assert claim["until"] - claim["since"] == pytest.approx(7200, abs=1)
    assert "m left" in sim.out("status")
    result = sim.run("run", "--time-limit", "0.3", "sleep", "300", code=-signal.SIGTERM)
    assert "reached its time limit" in result.stderr


def test_a_sweeps_job_that_runs_out_of_time_has_failed(sim):
    write_jobs(sim, "trap 'exit 0' TERM; sleep 300 & wait", "true")
    jobs = sim.json("sweep", "--time-limit", "3", "jobs.txt", code=1)["jobs"]
    assert [job["state"] for job in jobs] == ["failed", "done"]
    assert "time limit" in jobs[0]["note"]


def test_an_idle_claim_ends_and_its_job_lives(sim):
    process = {"on": gpu(uuid="GPU-0a")["uuid"], "pid": 2**22 + 1, "memory": GIB // 2}
    sim.set([gpu(uuid="GPU-0a")])
    job = sim.running("--release-if-idle", "3")
    sim.set([gpu(uuid="GPU-0a", utilization=60)], processes=[process])
    outlast_idle_limit(sim, 3)
    assert len(sim.held()) == 1
    sim.set([gpu(uuid="GPU-0a")], processes=[process])
    assert "no work for 3s" in job.process.stderr.readline()
    assert (sim.held(), job.process.poll()) == ([], None)


def test_a_driver_that_fails_shows_no_idleness(sim):
    sim.set([gpu()])
    sim.run("hold", "--during", "1h", "--release-if-idle", "2")
    sim.set([gpu(fail={"*": 15})])
    outlast_idle_limit(sim, 2)
    sim.set([gpu()])
    assert len(sim.held()) == 1
    eventually(lambda: sim.held() == [])


def test_a_time_limit_outlasts_an_idle_claim(sim):
    result = sim.run(
        "run", "--release-if-idle", "0.2", "--time-limit", "3", "sleep", "300", code=-signal.SIGTERM
    )
    assert ["no work" in line for line in result.stderr.splitlines()] == [True, False]


def test_a_hold_can_be_extended_by_its_owner(sim):
    hold = sim.out("hold", "--during", "3")
    assert "belongs to" in sim.run("extend", hold, "1h", code=2, **user("bob")).stderr
    sim.run("extend", hold[:6], "1h")
    sim.run("hold", "--during", "3")  # ends after the first would have
    eventually(lambda: len(sim.held()) == 1)
    for record in sim.claims.glob("claim-*"):
        record.unlink()
    eventually(lambda: sim.held()[0]["until"])
    (claim,) = sim.held()
    assert claim["until"] - claim["since"] == pytest.approx(3603, abs=1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("hold --during 1h --time-limit 1h", "not both"),
        ("hold --during 1h --release-if-idle 0", "more than 0"),
        ("hold --during 1h --grace soon", "--grace"),
        ("sweep --on slurm --yield --grid a=1 -- echo {a}", "Slurm can't express --yield"),
        ("extend abc", "needs the id of a hold and a time"),
        ("extend abc 1h", "there is no claim"),
        ("pick --mem 1G --pack --spread", "not both"),
    ],
)
def test_what_makes_no_sense_is_refused(sim, arguments, cause):
    assert cause in sim.run(*arguments.split(), code=2).stderr
