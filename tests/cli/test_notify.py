"""--notify."""

import json
import os
import signal

import pytest
import schemas
from simulator import about_then, eventually, is_alive
from sweeps import gated, job_of, lines_of, submit, write_jobs

NOTIFIER = 'cat >>outcome; printf "%s\\n" "$GPUDIBS_MESSAGE" >>message'


def word(sim):
    """The notifier's JSON and line. It must have run once."""
    (line,) = eventually(
        lambda: lines_of(sim, "message") and (sim.folder / "message").read_text().splitlines()
    )
    outcome = json.loads((sim.folder / "outcome").read_text())
    schemas.validator("jobs").validate({"jobs": [outcome]})
    return outcome, line


def test_a_jobs_end_is_told_once_and_its_text_reaches_no_shell(sim):
    hostile = "$(touch owned) `touch owned`; '\" \x1b[2J"
    script = 'printf "Traceback (most recent call last):\\n  File \\"x\\"\\nValueError: %s\\n" "$1"; exit 3'
    options = ["--notify", NOTIFIER, "--retries", "1", "--label", hostile]
    job = sim.out("submit", *options, "--", "sh", "-c", script, "sh", hostile, "--token=secret")
    outcome, line = word(sim)
    assert outcome == about_then(job_of(sim, job))
    assert line.startswith("job 1 ($(touch owned)")
    assert ": failed (3) after " in line
    assert "; ValueError: $(touch owned)" in line
    assert line.isprintable()
    assert "secret" not in line
    assert not (sim.folder / "owned").exists()


def test_a_job_that_never_ran_is_told_too(sim):
    submit(sim, "true", "--after", submit(sim, "false"), "--notify", NOTIFIER)
    assert word(sim)[1].endswith("cancelled; job 1 did not succeed")


@pytest.mark.parametrize("how", [[], ["--detach"]], ids=["foreground", "background"])
def test_a_sweep_is_told_as_a_whole(sim, how):
    write_jobs(sim, "true", "true", "exit 4")
    sim.run("sweep", *how, "--notify", NOTIFIER, "jobs.txt", code=None)
    outcome, line = word(sim)
    assert (outcome["state"], outcome["progress"]["done"], outcome["progress"]["failed"]) == ("failed", 2, 1)
    assert line.startswith("sweep 1 (gpudibs-sweep-jobs) on ")
    assert "1 of its 3 jobs failed" in line


def test_an_interrupted_sweep_is_told(sim):
    write_jobs(sim, gated("started", "never"))
    sweep = sim.start("sweep", "--notify", NOTIFIER, "jobs.txt")
    eventually(lambda: lines_of(sim, "started"))
    sweep.terminate()
    assert word(sim)[0]["state"] == "interrupted"


def test_a_notifier_that_fails_changes_no_outcome(sim):
    failing = "echo no route >&2; exit 7"
    job = submit(sim, "true", "--notify", failing)
    eventually(lambda: "the command of --notify exited with 7: no route" in sim.out("logs", job))
    sim.run("wait", job)
    write_jobs(sim, "true")
    assert "--notify exited with 7" in sim.run("sweep", "--notify", failing, "jobs.txt").stderr


def test_a_notifier_that_hangs_holds_nothing_up(sim):
    job = submit(sim, "true", "--notify", "echo $$ >notifier; exec sleep 600")
    later = submit(sim, "true", "--after", job)
    (pid,) = eventually(lambda: lines_of(sim, "notifier"))
    sim.run("wait", job, later)
    assert sim.held() == []
    eventually(lambda: "the command of --notify was killed after 30s" in sim.out("logs", job))
    assert not is_alive(pid)
    assert job_of(sim, job)["state"] == "done"


def test_what_a_notifier_leaves_to_deliver_its_mail_lives_on(sim):
    write_jobs(sim, "true")
    sim.run("sweep", "--notify", "sleep 600 & echo $! >sender", "jobs.txt")
    (pid,) = lines_of(sim, "sender")
    assert is_alive(pid)
    os.kill(int(pid), signal.SIGKILL)
