"""Sweeps that collect results, size their jobs, and survive bad GPUs and mishaps."""

import csv
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from simulator import GIB, LOST, eventually, gpu, is_alive, not_under_qemu, uuid
from sweeps import gated, lines_of, states, write_jobs


def table(sim, folder="out"):
    with (sim.folder / folder / "results.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def writes(result):
    return f"printf '%s' '{result}' >\"$GPUDIBS_RESULT\""


WRITES_ONE = writes('{"a": 1}')


def test_results_go_into_the_csv_the_json_and_the_table(sim):
    results = [
        '{"loss": 0.5, "val": {"acc": -1e-05}}',
        '{"loss": NaN, "state": "=1+1"}',
        '{"loss": 0.25}',
        "[1",
    ]
    write_jobs(sim, *map(writes, results), "true")
    shown = sim.out("sweep", "--out", "out", "--sort", "loss", "jobs.txt")
    assert [line.split()[0] for line in shown.splitlines()[1:6]] == ["3", "1", "2", "4", "5"]
    assert "Job 4 is done, but its result can't be read" in shown
    rows = table(sim)
    assert [row["loss"] for row in rows] == ["0.5", "NaN", "0.25", "", ""]
    assert (rows[0]["val.acc"], rows[1]["result.state"], rows[1]["state"]) == ("-1e-05", "'=1+1", "done")
    assert sim.json("sweep", "--out", "out", "jobs.txt")["jobs"][0]["results"] == {
        "loss": 0.5,
        "val.acc": -1e-05,
    }
    assert [line.split()[0] for line in sim.out("results", "--sort=-loss").splitlines()[:6]] == [
        "job",
        *"13245",
    ]
    assert "Choose from job, command, loss" in sim.run("results", "--sort", "acc", code=2).stderr


def test_no_cell_can_be_taken_for_a_formula(sim):
    values = ["=cmd", "+a", "-b", "@c", " =d", "-1.5", 'x"\n=y']
    sim.run(
        "sweep",
        "--out",
        "out",
        "--grid",
        "v=" + ",".join(values),
        "--",
        "sh",
        "-c",
        writes('{"=k": 1}'),
        "{v}",
    )
    rows = table(sim)
    assert [row["v"] for row in rows] == ["'=cmd", "'+a", "'-b", "'@c", "' =d", "-1.5", 'x"\n=y']
    assert rows[0]["'=k"] == "1"


def test_results_show_while_the_sweep_runs_and_an_old_one_does_not_survive_a_new_attempt(sim):
    write_jobs(sim, f"[ -e tried ] || {{ touch tried; {WRITES_ONE}; exit 1; }}", gated("started", "go"))
    sweep = sim.start("sweep", "--out", "out", "--retries", "1", "jobs.txt")
    try:
        eventually(lambda: (sim.folder / "out/results.csv").exists() and table(sim)[0]["state"] == "done")
        assert "a" not in table(sim)[0]
    finally:
        (sim.folder / "go").touch()
    assert sweep.wait() == 0


def test_jobs_are_named_by_what_differs(sim):
    write_jobs(sim, *(f"echo train.py --data set --lr {lr} --epochs 9" for lr in (1, 2)))
    assert sim.out("sweep", "--out", "out", "jobs.txt").splitlines()[1].endswith("  --lr 1")
    assert ": --lr 2</title>" in (sim.folder / "out/timeline.svg").read_text()
    assert (
        sim.out("sweep", "--grid", "a=1", "--grid", "b=1,2", "--", "echo", "{a}{b}")
        .splitlines()[1]
        .endswith("  b=1")
    )


@not_under_qemu("300 jobs take too long")
def test_the_table_of_many_jobs_stays_short(sim):
    script = 'echo {\\"v\\": {n}} >$GPUDIBS_RESULT; echo oops; [ {n} -gt 100 ]'
    lines = sim.out("sweep", "--sort=-v", "--grid", "n=1..300", "--", "sh", "-c", script, code=1).splitlines()
    assert lines[1].endswith("n=300")
    assert len(lines) < 65


def allocating(sim, gibibytes):
    """A job that says its size, and has memory until the sweep has sampled it twice."""
    process = f"process\\ton={uuid(0)}\\tpid=$$\\tmemory={gibibytes * GIB}\\talive=1\\t\\n"
    samples = f"$(grep -c nvmlDeviceGetMigMode {sim.log})"
    return f'echo ${{GPUDIBS_MEMORY-whole}} >>sizes; printf "{process}" >>{sim.scenario}; n={samples}; until [ {samples} -gt $((n + 6)) ]; do sleep 0.05; done'


def test_mem_auto_learns_from_the_first_job_and_gives_more_after_running_out(sim):
    sim.set([gpu()])
    hungry = "echo ${GPUDIBS_MEMORY-whole} >>sizes; echo 'torch.OutOfMemoryError: CUDA out of memory.'; false"
    write_jobs(sim, allocating(sim, 16), hungry)
    result = sim.run("sweep", "--mem", "auto", "jobs.txt", code=1)
    assert lines_of(sim, "sizes") == ["whole", str(20 * GIB), str(40 * GIB), "whole"]
    assert result.stderr.count("will run again with more memory") == 2
    sim.run("sweep", "--mem", "auto", "jobs.txt", code=1)
    assert lines_of(sim, "sizes")[4] == str(20 * GIB)


def test_mem_auto_keeps_whole_gpus_without_a_figure(sim):
    sim.set([gpu()])
    result = sim.run(
        "sweep",
        "--mem",
        "auto",
        "--grid",
        "n=1..3",
        "--",
        "sh",
        "-c",
        "echo ${GPUDIBS_MEMORY-whole} >>sizes",
        "{n}",
    )
    assert lines_of(sim, "sizes") == ["whole"] * 3
    assert result.stderr.count("jobs keep whole GPUs") == 1


@pytest.mark.parametrize("bad", ["1", "01"])
def test_a_bad_gpu_is_set_aside_and_its_jobs_run_again(sim, bad):
    sim.set([gpu()] * 4)
    script = f"case $CUDA_VISIBLE_DEVICES in [{bad}]) exit 1; esac; sleep 0.3; echo $0 >>done"
    result = sim.run("sweep", "--grid", "n=1..16", "--", "sh", "-c", script, "{n}")
    assert sorted(map(int, lines_of(sim, "done"))) == list(range(1, 17))
    assert [f"GPU {index} is set aside" in result.stderr for index in "0123"] == [
        index in bad for index in "0123"
    ]


def test_a_job_does_not_wait_to_be_tried_on_a_good_gpu_that_is_lost(sim):
    sim.set([gpu()] * 2)
    write_jobs(sim, gated("started", "go"), "exit 2", "exit 3", "exit 4")
    sweep = sim.start("sweep", "--json", "--out", "out", "jobs.txt")
    eventually(lambda: lines_of(sim, "started") and states(sim.json("results", "out")).count("failed") == 3)
    sim.set([gpu(fail={"*": LOST}), gpu()])
    (sim.folder / "go").touch()
    out, errors = sweep.communicate()
    assert "to work again" not in errors
    assert states(json.loads(out)) == ["done", "failed", "failed", "failed"]


def test_bad_parameters_set_no_gpu_aside(sim):
    sim.set([gpu()] * 2)
    script = "echo $0 >>tried; [ $0 -le 1 ] || [ $0 -ge 8 ] || exit 1; sleep 0.3"
    result = sim.run("sweep", "--retries", "5", "--grid", "n=1..10", "--", "sh", "-c", script, "{n}", code=1)
    assert "set aside" not in result.stderr
    assert "4 of 10 jobs done, 6 failed" in result.stdout
    assert max(map(lines_of(sim, "tried").count, "234567")) <= 7


@pytest.mark.parametrize("mishap", [signal.SIGHUP, signal.SIGKILL])
def test_a_job_outlives_its_sweep_and_never_runs_twice_though_its_log_is_deleted(sim, mishap):
    write_jobs(sim, gated("started", "go"))
    first = sim.start("sweep", "--out", "out", "jobs.txt")
    try:
        eventually(lambda: lines_of(sim, "started"))
        os.killpg(first.pid, mishap)
        first.wait()
        shutil.rmtree(sim.folder / "out/logs")
        second = sim.start("sweep", "--out", "out", "jobs.txt")
        assert "1 still going" in second.stderr.readline()
    finally:
        (sim.folder / "go").touch()
    assert (second.wait(), len(lines_of(sim, "started"))) == (0, 1)


def test_workers_that_a_finished_job_leaves_are_stopped(sim):
    write_jobs(
        sim,
        "sleep 300 & echo $! >>left; setsid sleep 300 & echo $! >>left; echo $PYTHONUNBUFFERED >unbuffered",
    )
    assert states(sim.json("sweep", "jobs.txt")) == ["done"]
    assert [is_alive(pid) for pid in lines_of(sim, "left")] == [False, False]
    assert lines_of(sim, "unbuffered") == ["1"]


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=256k", "none", disk], capture_output=True
    ).returncode:
        pytest.skip("a small disk needs the right to mount one")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_loses_no_finished_result(sim, small_disk):
    # The job leaves the journal no room in its last page either.
    fill = f"truncate -s 4096 disk/journal; {WRITES_ONE}; cat /dev/zero >disk/filler; echo ran >>ran"
    write_jobs(sim, fill)
    assert "No space" in sim.run("sweep", "--out", "disk", "jobs.txt", code=2).stderr
    (small_disk / "filler").unlink()
    (job,) = sim.json("sweep", "--out", "disk", "jobs.txt")["jobs"]
    assert (job["state"], job["results"], lines_of(sim, "ran")) == ("done", {"a": 1}, ["ran"])


@not_under_qemu("it makes up a process's own start time")
def test_a_full_disk_loses_no_background_jobs_end(sim, small_disk):
    sim.env["XDG_STATE_HOME"] = str(small_disk)
    sim.run("wait", sim.out("submit", "--", "sh", "-c", "cat /dev/zero >disk/filler; true"))
    assert "No space" in sim.run("submit", "true", code=2).stderr
    assert [Path(job["log"]).name for job in sim.json("jobs")["jobs"]] == ["1.log"]
