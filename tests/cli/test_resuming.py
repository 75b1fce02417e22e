"""What stays true when jobs are queued again, data changes, or a sweep is killed."""

import csv

import pytest
from simulator import eventually, not_under_qemu
from sweeps import gated, job_of, job_states, lines_of, submit, write_jobs

pytestmark = not_under_qemu("it makes up a process's own start time, by which jobs are found")


def test_a_dependency_on_a_sweeps_job_follows_the_sweep_to_its_new_id(sim):
    (sim.folder / "train.sh").write_text("true")
    write_jobs(sim, "sh train.sh")
    sim.run("sweep", "--detach", "jobs.txt")
    sim.run("wait", "1", submit(sim, "true", "--after", "1.1"))
    (sim.folder / "train.sh").write_text("false")
    assert sim.out("submit", "--again", "1-2").split() == ["3", "4"]
    sim.run("wait", "3-4", code=1)
    assert job_states(sim) == ["done", "done", "failed", "cancelled"]
    assert job_of(sim, "4")["note"] == "job 3.1 did not succeed"


def test_a_sweep_that_is_queued_again_has_no_job_done_until_it_starts(sim):
    (sim.folder / "go").touch()
    write_jobs(sim, "true")
    sim.run("sweep", "--detach", "--after", submit(sim, gated("started", "go")), "jobs.txt")
    sim.run("wait")
    (sim.folder / "go").unlink()
    sim.run("submit", "--again", "1-2")
    progress = job_of(sim, "4")["progress"]
    (sim.folder / "go").touch()
    sim.run("wait")
    assert (progress["total"], progress["done"]) == (1, 0)


def test_a_job_that_depends_on_a_newer_id_waits_for_that_ones_new_run(sim):
    submit(sim, "echo first >>ran")
    sim.run("wait", submit(sim, "echo second >>ran; false", "--after", "1"), code=1)
    for ids, given in (["1", "2"], ["3", "2"]), (["2", "3"], ["2", "4"]):
        assert sim.out("submit", "--again", *ids).split() == given
        sim.run("wait", code=1)
    assert lines_of(sim, "ran") == ["first", "second"] * 3


@pytest.mark.parametrize(("start", "skipped"), [("1,2", 1), ("#!/bin/sh", 0), ("\x7fELF", 0)])
def test_a_tracked_executable_with_no_ending_is_code_only_if_it_is_a_program(sim, start, skipped):
    file = sim.folder / "tracked"
    file.write_text(start)
    file.chmod(0o755)
    sim.execute(["sh", "-c", "git init && git add tracked"])
    write_jobs(sim, "true")
    sim.run("sweep", "jobs.txt")
    file.write_text(start + "\nmore")
    assert sim.json("sweep", "jobs.txt")["skipped"] == skipped


def test_jobs_that_outlive_their_sweep_bring_its_table_up_to_date(sim):
    write_jobs(sim, gated("started", "go"), gated("started", "go") + "; false")
    sweep = sim.start("sweep", "--out", "out", "jobs.txt")
    eventually(lambda: len(lines_of(sim, "started")) == 2)
    sweep.kill()
    sweep.wait()
    (sim.folder / "go").touch()
    eventually(lambda: not sim.supervisors())
    rows = csv.DictReader((sim.folder / "out/results.csv").read_text().splitlines())
    assert [row["state"] for row in rows] == ["done", "failed"]


def test_cancel_takes_jobs_of_several_sweeps_and_nothing_if_one_id_is_wrong(sim):
    submit(sim, gated("started", "go"))
    for name in "ab":
        sim.run("sweep", "--detach", "--after", "1", "--out", name, "--grid", "n=1..3", "--", "true", "{n}")
    assert "sweep 2 has 3 jobs" in sim.run("cancel", "2.2", "2.4", code=2).stderr
    sim.run("cancel", "2.1", "2.3", "3.2")
    (sim.folder / "go").touch()
    waited = sim.json("wait", "2.1-3", "3.1-3", code=1)["jobs"]
    assert [job["id"] for job in waited if job["state"] != "done"] == ["2.1", "2.3", "3.2"]


def test_on_slurm_a_failure_has_only_the_cause_that_its_last_attempt_printed(sim):
    programs = {
        "sbatch": 'for script; do :; done; SLURM_ARRAY_TASK_ID=0 SLURMD_NODENAME=n sh "$script"; echo 1',
        "squeue": "",
        "scontrol": "",
    }
    for program, script in programs.items():
        (sim.folder / program).write_text("#!/bin/sh\n" + script)
        (sim.folder / program).chmod(0o755)
    write_jobs(sim, "cat output; false")
    causes = []
    for output in ("CUDA out of memory\n", ""):
        (sim.folder / "output").write_text(output)
        path = {"PATH": f"{sim.folder}:{sim.env['PATH']}"}
        causes.append(sim.json("sweep", "--on", "slurm", "jobs.txt", env=path, code=1)["jobs"][0]["cause"])
    assert causes == ["out of GPU memory", None]
