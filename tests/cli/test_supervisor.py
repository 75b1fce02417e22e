"""The process that keeps the claim of a run, a hold or a sweep's job."""

import os
import shutil
from pathlib import Path

import pytest
from simulator import GIB, about_then, eventually, not_under_qemu
from sweeps import allocate_until_sampled, gated, lines_of, states, write_jobs

NOTE_SUPERVISOR = "echo $PPID >>supervisors"


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_each_job_has_its_own_and_it_ends_with_the_job(sim):
    write_jobs(sim, *[NOTE_SUPERVISOR] * 10)
    assert states(sim.json("sweep", "-j3", "jobs.txt")) == ["done"] * 10
    assert len(set(lines_of(sim, "supervisors"))) == 10
    assert all(map(has_ended, lines_of(sim, "supervisors")))


@not_under_qemu("it can't exec a foreign program")
def test_runs_holds_and_sweeps_all_start_the_same_program(sim):
    sim.running()
    sim.run("hold", "--during", "10m")
    write_jobs(sim, gated("started", "go"))
    sweep = sim.start("sweep", "jobs.txt")
    eventually(lambda: lines_of(sim, "started"))
    words = [Path(f"/proc/{pid}/cmdline").read_text().split("\0")[:2] for pid in sim.supervisors()]
    assert words == [[sim.command, "supervise"]] * 4  # the job has a standby too
    (sim.folder / "go").touch()
    assert sweep.wait() == 0


@pytest.mark.parametrize("impostor", [None, "#!/bin/sh\nexit 2\n"])
@not_under_qemu("the command is a script there")
def test_without_a_program_that_answers_it_is_forked(sim, impostor):
    renamed = sim.renamed_command(impostor)
    write_jobs(sim, "echo $CUDA_VISIBLE_DEVICES >>gpus")
    for arguments in (["hold", "--only", "3", "--during", "10m"], ["sweep", "jobs.txt"]):
        sim.execute([renamed, *arguments], env={"PATH": "/usr/bin:/bin"})
    assert [claim["kind"] for claim in sim.held()] == ["hold"]
    assert lines_of(sim, "gpus") == ["3"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to another user")
@not_under_qemu("the command is a script there")
def test_another_users_program_beside_ours_is_not_run(sim):
    renamed = sim.renamed_command(f"#!/bin/sh\ntouch {sim.folder}/ran\n")
    for owner, runs in ((65534, False), (0, True)):
        os.chown(sim.folder / "gpudibs", owner, owner)
        sim.execute([renamed, "run", "true"], env={"PATH": "/usr/bin:/bin"})
        assert (sim.folder / "ran").exists() == runs


def test_a_large_python_process_leaves_a_small_one(sim):
    sim.python("ballast = b'x' * 300 * 2**20; gpudibs.hold(during='10m')", env={"PATH": "/usr/bin:/bin"})
    (pid,) = sim.supervisors()
    assert Path(f"/proc/{pid}/exe").resolve() == Path(sim.command).resolve()
    assert len(sim.held()) == 1


def test_it_is_not_for_people(sim):
    assert "not for people" in sim.run("supervise", code=2).stderr


def test_a_job_has_no_file_of_an_earlier_one(sim):
    write_jobs(sim, *["ls /proc/self/fd | wc -l >>own; ls /proc/$PPID/fd | wc -l >>supervisors"] * 40)
    sim.run("sweep", "-j1", "jobs.txt")
    assert set(lines_of(sim, "own")) == {lines_of(sim, "own")[0]}
    assert max(map(int, lines_of(sim, "supervisors"))) < 40  # fewer than one for each job


def test_a_job_has_its_own_peak(sim):
    write_jobs(sim, gated("large", "large.go"), gated("small", "small.go"))
    sweep = sim.start("sweep", "-j1", "jobs.txt")
    for name, size in ("large", 7), ("small", 2):
        allocate_until_sampled(sim, name, size * GIB)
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
    eventually(lambda: sim.held() == about_then(before))
    (sim.folder / "second.go").touch()
    assert sweep.wait() == 0


@not_under_qemu("no standby takes over there")
def test_one_that_is_killed_with_a_job_loses_nothing(sim):
    write_jobs(sim, "kill -KILL $PPID; sleep 0.1; exit 3", "kill -KILL $PPID")
    report = sim.json("sweep", "-j1", "jobs.txt", code=1)
    assert [(job["state"], job["exit_status"]) for job in report["jobs"]] == [("failed", 3), ("done", 0)]
