"""The processes that run a sweep's jobs. Each takes one job after another."""

import os
import shutil
import signal
from pathlib import Path

from simulator import GIB, eventually, gpu
from sweeps import allocate_until_sampled, gated, lines_of, states, write_jobs

NOTE_SHEPHERD = "echo $PPID >>shepherds"


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def idle_shepherd(sim):
    """A sweep whose second job waits for the GPU, which a colleague took after the first."""
    sim.set([gpu()])
    write_jobs(sim, f"{NOTE_SHEPHERD}; {gated('first', 'first.go')}", NOTE_SHEPHERD)
    sweep = sim.start("sweep", "-j1", "jobs.txt")
    eventually(lambda: lines_of(sim, "first"))
    colleague = sim.waiting()
    (sim.folder / "first.go").touch()
    assert colleague.gpus() == "0"
    assert any("job 1 done" in line for line in sweep.stderr)
    return sweep, colleague, int(lines_of(sim, "shepherds")[0])


def test_there_are_no_more_than_jobs_at_once(sim):
    write_jobs(sim, *[NOTE_SHEPHERD] * 30)
    assert states(sim.json("sweep", "-j3", "jobs.txt")) == ["done"] * 30
    assert 1 <= len(set(lines_of(sim, "shepherds"))) <= 3
    assert all(map(has_ended, lines_of(sim, "shepherds")))


def test_a_job_has_no_file_of_an_earlier_one(sim):
    write_jobs(sim, *["ls /proc/self/fd | wc -l >>own; ls /proc/$PPID/fd | wc -l >>shepherds"] * 20)
    sim.run("sweep", "-j1", "jobs.txt")
    assert set(lines_of(sim, "own")) == {lines_of(sim, "own")[0]}
    assert max(map(int, lines_of(sim, "shepherds"))) < 20  # fewer than one for each job


def test_a_job_has_its_own_peak(sim):
    write_jobs(sim, gated("large", "large.go"), gated("small", "small.go"))
    sweep = sim.start("sweep", "-j1", "jobs.txt")
    for name, size in ("large", 7), ("small", 2):
        allocate_until_sampled(sim, sweep, name, size * GIB)
        (sim.folder / f"{name}.go").touch()
    rows = sweep.communicate()[0].splitlines()
    assert "7.0 GiB" in rows[1]
    assert "2.0 GiB" in rows[2]


def test_a_deleted_claim_comes_back_as_it_was(sim):
    write_jobs(sim, "true", gated("second", "second.go"))
    sweep = sim.start("sweep", "-j1", "--mem", "5G", "jobs.txt")
    pid = int(eventually(lambda: lines_of(sim, "second"))[0])
    before = eventually(lambda: [claim for claim in sim.json("status")["claims"] if claim["pid"] == pid])
    shutil.rmtree(sim.claims, ignore_errors=True)
    assert eventually(lambda: sim.json("status")["claims"]) == before
    (sim.folder / "second.go").touch()
    assert sweep.wait() == 0


def test_one_that_is_killed_with_a_job_costs_only_that_job(sim):
    write_jobs(sim, "kill -KILL $PPID", "true")
    assert states(sim.json("sweep", "-j1", "jobs.txt", code=1)) == ["failed", "done"]


def test_one_that_is_killed_between_jobs_costs_none(sim):
    sweep, colleague, shepherd = idle_shepherd(sim)
    os.kill(shepherd, signal.SIGKILL)
    eventually(lambda: has_ended(shepherd))
    colleague.end()
    assert "2 of 2 jobs done" in sweep.communicate()[0]


def test_an_idle_one_ends_with_a_killed_sweep(sim):
    sweep, _, shepherd = idle_shepherd(sim)
    assert not has_ended(shepherd)
    sweep.kill()
    eventually(lambda: has_ended(shepherd))
