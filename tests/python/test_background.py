"""Background jobs from Python."""

import signal

from simulator import eventually
from sweeps import job_states, lines_of, states


def test_jobs_are_submitted_awaited_read_cancelled_and_cleared(sim):
    sim.python("""
        import pathlib, pickle
        first = gpudibs.submit([pathlib.Path("/bin/sh"), "-c", "echo $GPUDIBS_MEMORY"], mem="1G", time_limit="1h")
        second = gpudibs.submit(["sleep", "300"], after=first, first=True)
        (job,) = gpudibs.wait(first)
        assert (job.state, job.wants, gpudibs.logs(job)) == ("done", "1.0 GiB on 1 GPU", f"{2**30}\\n")
        assert pickle.loads(pickle.dumps(job)) == job
        gpudibs.cancel(second)
        assert [one.state for one in gpudibs.wait()] == ["done", "cancelled"]
        assert (gpudibs.clear_jobs(), gpudibs.jobs()) == (2, [])
    """)
    assert "must be a list of words" in sim.python("gpudibs.submit('python train.py')", code=1).stderr


def test_a_job_has_a_cause_and_can_be_queued_again(sim):
    sim.python("""
        failing = gpudibs.submit(["sh", "-c", "echo try; kill -BUS $$"], retries=1, label="mine")
        gpudibs.submit(["echo", "anyway"], after_any=failing)
        job, _ = gpudibs.wait("1-2")
        assert (job.label, job.cause, gpudibs.logs()) == ("mine", "killed by SIGBUS", "anyway\\n")
        assert gpudibs.submit_again(job) == [failing]
        gpudibs.wait()
        assert gpudibs.logs(job).count("try") == 4
    """)


def test_a_sweep_returns_its_report_or_is_detached(sim):
    (sim.folder / "rows.csv").write_text("a\n1\n2")
    (sim.folder / "train.sh").write_text('echo {\\"sum\\": $(($1 + $2))} >$GPUDIBS_RESULT')
    sim.python("""
        import pathlib, pickle
        command = ["sh", "train.sh", "{a}", "{b}"]
        report = gpudibs.sweep(command, rows="rows.csv", grid={"b": range(10, 12)}, mem="1G", out=pathlib.Path("out"))
        assert [job.results["sum"] for job in report.jobs] == [11, 12, 12, 13]
        assert gpudibs.results("out") == gpudibs.results() == pickle.loads(pickle.dumps(report))
        (job,) = gpudibs.wait(gpudibs.sweep(lines=["true", "false"], detach=True, jobs=1, mem="auto"))
        assert (job.state, job.progress.done, job.progress.failed) == ("failed", 1, 1)
    """)
    for call, words in [
        ("['true']", "needs one of"),
        ("['x', '{a}'], grid={'a': '1,2'}", "must be a list"),
        ("lines=['true'], after=1", "need detach=True"),
        ("lines=['true'], memory=1", "memory"),
    ]:
        assert words in sim.python(f"gpudibs.sweep({call})", code=1).stderr


def test_ctrl_c_stops_a_sweeps_jobs(sim):
    # Not a loop of sleeps: bash ignores a Ctrl-C that comes just as its child exits.
    program = sim.start_python("gpudibs.sweep(lines=['echo $$ >>started; exec sleep 600'])")
    eventually(lambda: lines_of(sim, "started"))
    program.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in program.communicate()[1]
    eventually(lambda: states(sim.json("results")) == ["interrupted"])
    assert job_states(sim) == []


def test_plain_claims_share_one_thread(sim):
    sim.python("""
        import os
        held = [gpudibs.claim(mem="1G")]
        threads = len(os.listdir("/proc/self/task"))
        held += [gpudibs.claim(mem="1G") for _ in range(20)]
        assert len(os.listdir("/proc/self/task")) < threads + 5  # a reading's thread may be ending
    """)
