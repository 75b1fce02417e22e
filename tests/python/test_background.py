"""Background jobs from Python."""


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
