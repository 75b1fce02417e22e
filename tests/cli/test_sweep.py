import os
import random
import re
import resource
import shutil
import signal
import time
import xml.etree.ElementTree as ET

import pytest
from simulator import GIB, ROOT, eventually, gpu, not_under_qemu, user
from sweeps import (
    allocate_until_sampled,
    assert_arguments_arrive_unchanged,
    gated,
    lines_of,
    states,
    write_jobs,
)

GATED = gated("started", "go")


def test_a_job_file_as_people_save_it(sim):
    text = "# a comment\r\n\r\n  echo 'ä # b'  \r\ntrain \\\r\n   --lr 1\r\n"
    for encoding in ("utf-8-sig", "utf-16"):
        (sim.folder / "jobs.txt").write_bytes(text.encode(encoding))
        assert sim.out("sweep", "--dry-run", "jobs.txt") == "echo 'ä # b'\ntrain --lr 1"
    assert "2 of 2 jobs done" in sim.out("sweep", "-", input="true\ntrue")


def test_a_grid(sim):
    listed = sim.out(
        "sweep",
        "--dry-run",
        "--grid",
        r"a=x\,y,../z",
        "--grid",
        "n=09..10",
        "--",
        "run",
        "{a}-{n}",
        "{{n}} ${HOME} {}",
    )
    assert listed.splitlines() == [
        f"run {a}-{n} '{{n}} ${{HOME}} {{}}'" for a in ("x,y", "../z") for n in ("09", "10")
    ]
    assert not list(sim.folder.glob("gpudibs-sweep*"))


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("--grid a=1 -- echo {a} {b}", 2, "no --grid b="),
        ("--grid a=1 --grid b=2 -- echo {a}", 2, "--grid b is not used"),
        ("--grid a=1 --grid a=2 -- echo {a}", 2, "given twice"),
        ("--grid a=0.1..0.5 -- echo {a}", 2, "not a range of whole numbers"),
        ("--grid a=1..1001 --grid b=1..1000 -- echo {a}{b}", 2, "1000000 jobs, the limit"),
        ("--grid a=1 -- ehco {a}", 2, "can't run 'ehco'"),
        ("--grid a=1 -n 9 -- echo {a}", 1, "can never give"),
        ("/dev/null", 2, "no commands"),
        ("/bin/sh", 2, "not a text file"),
        ("--on slurm --mem 1G --only 0 --grid a=1 -- echo {a}", 2, "Slurm can't express --mem, --only"),
    ],
)
def test_errors_come_before_anything_starts(sim, arguments, code, words):
    assert words in sim.run("sweep", *arguments.split(), code=code).stderr
    assert not list(sim.folder.glob("gpudibs-sweep*"))


def test_arguments_arrive_unchanged(sim):
    assert_arguments_arrive_unchanged(sim)


@pytest.mark.parametrize(
    ("options", "at_once"), [("--per-gpu 2", 16), ("--mem 30G", 16), ("--jobs 3", 3), ("-n 2", 4)]
)
def test_packing(sim, options, at_once):
    own_gate = gated("started", "go -o -e go$$")
    write_jobs(sim, *[f"echo $CUDA_VISIBLE_DEVICES >>gpus; {own_gate}"] * 40)
    sweep = sim.start("sweep", *options.split(), "jobs.txt")
    eventually(lambda: len(lines_of(sim, "started")) == at_once)
    gpus = ",".join(lines_of(sim, "gpus")).split(",")
    assert max(map(gpus.count, gpus)) == (2 if at_once == 16 else 1)
    # The end of one job lets in exactly one more.
    (sim.folder / f"go{lines_of(sim, 'started')[0]}").touch()
    eventually(lambda: len(lines_of(sim, "started")) > at_once)
    eventually(lambda: len(sim.held()) == at_once)
    assert len(lines_of(sim, "started")) == at_once + 1
    (sim.folder / "go").touch()
    assert "40 of 40 jobs done" in sweep.communicate()[0]


def test_a_sweep_leaves_room_for_a_colleague(sim):
    sim.set([gpu()] * 2)
    write_jobs(sim, *[GATED] * 9)
    sim.start("sweep", "jobs.txt")
    eventually(lambda: len(lines_of(sim, "started")) == 2)
    colleague = sim.waiting(**user("colleague"))
    os.kill(int(lines_of(sim, "started")[0]), signal.SIGKILL)
    assert colleague.gpus() is not None
    (sim.folder / "go").touch()


def test_inside_a_job_it_uses_just_that_jobs_gpus(sim):
    write_jobs(sim, *["echo $CUDA_VISIBLE_DEVICES >>gpus; sleep 0.1"] * 6)
    sim.run("run", "--only", "5,6", "-n", "2", "gpudibs", "sweep", "jobs.txt")
    assert set(lines_of(sim, "gpus")) == {"5", "6"}


def test_failures_retries_and_resuming_after_an_edit(sim):
    flaky = "echo flaky >>ran; printf 'a\\rb <&>\\033[1m\\n'; test -e mended"
    write_jobs(sim, "echo one >>ran", flaky, "echo one >>ran")
    result = sim.run("sweep", "--retries", "2", "jobs.txt", code=1)
    assert sorted(lines_of(sim, "ran")) == ["flaky"] * 3 + ["one"] * 2
    assert "failed (1)" in result.stdout
    assert "  | b <&>\n" in result.stdout
    assert "job 2 started on GPU" in result.stderr
    bars = ET.parse(sim.folder / "gpudibs-sweep-jobs/timeline.svg").findall("{*}rect")
    assert sorted(bar.get("class") for bar in bars) == ["done"] * 2 + ["failed"] * 3

    (sim.folder / "ran").unlink()
    (sim.folder / "mended").touch()
    write_jobs(sim, "echo new >>ran", flaky, *["echo one >>ran"] * 3)
    report = sim.json("sweep", "jobs.txt")
    assert sorted(lines_of(sim, "ran")) == ["flaky", "new", "one"]
    assert (states(report), report["skipped"]) == (["done"] * 5, 2)


def test_the_peak_memory(sim):
    write_jobs(sim, GATED)
    sweep = sim.start("sweep", "jobs.txt")
    allocate_until_sampled(sim, "started", 7 * GIB)
    (sim.folder / "go").touch()
    assert "The largest peak was 7.0 GiB, so --mem 8G would do" in sweep.communicate()[0]


def test_the_progress_bar(sim):
    write_jobs(sim, "true", "false", GATED)
    bar = re.compile(r"1/3 done, 1 running, 1 failed, \d+s left")
    assert bar.search(sim.on_terminal("sweep", "jobs.txt", stop_at=bar.search))
    (sim.folder / "go").touch()


def test_ctrl_c(sim):
    write_jobs(sim, *[f"trap 'echo saved >>saved; exit 0' INT; sleep 600 & {GATED}; kill $!"] * 3)
    sweep = sim.start("sweep", "-j2", "jobs.txt", "--json")
    eventually(lambda: len(lines_of(sim, "started")) == 2)
    os.killpg(sweep.pid, signal.SIGINT)
    out, errors = sweep.communicate()
    assert (sweep.returncode, out.count('"interrupted"'), lines_of(sim, "saved")) == (130, 2, ["saved"] * 2)
    assert "to resume, run the same command again" in errors
    assert sim.held() == []
    (sim.folder / "go").touch()
    assert sim.json("sweep", "jobs.txt")["skipped"] == 0


@pytest.mark.parametrize("supervisor_killed", [False, True])
def test_a_job_that_outlives_its_sweep_is_not_started_twice(sim, supervisor_killed):
    write_jobs(sim, f"echo $PPID >supervisor; {GATED}")
    first = sim.start("sweep", "jobs.txt")
    eventually(lambda: lines_of(sim, "started"))
    assert "another sweep is using" in sim.run("sweep", "jobs.txt", code=2).stderr
    first.kill()
    first.wait()
    if supervisor_killed:
        os.kill(int(lines_of(sim, "supervisor")[0]), signal.SIGKILL)
    second = sim.start("sweep", "jobs.txt")
    assert "1 still going" in second.stderr.readline()
    assert (len(sim.held()), len(lines_of(sim, "started"))) == (1, 1)
    (sim.folder / "go").touch()
    assert second.wait() == 0
    assert len(lines_of(sim, "started")) == 1


@not_under_qemu("600 jobs take too long")
def test_killed_at_random_moments(sim):
    command = [
        "sweep",
        "--per-gpu",
        "2",
        "--grid",
        "n=1..600",
        "--",
        "sh",
        "-c",
        "sleep 0.0$(({n} % 5)); echo {n} >>ran",
    ]
    chance = random.Random(1)
    for attempt in range(25):
        before = len(lines_of(sim, "ran"))
        sweep = sim.start(*command)
        if attempt % 8 == 0:  # however slow the machine, some get as far as finishing jobs
            eventually(lambda before=before: len(lines_of(sim, "ran")) > before)
        time.sleep(chance.uniform(0, 0.06))
        os.killpg(sweep.pid, signal.SIGKILL)
        sweep.wait()
    assert 0 < sim.json(*command, timeout=280)["skipped"] < 600  # it is slow under a sanitizer
    assert sorted(map(int, lines_of(sim, "ran"))) == list(range(1, 601))


@not_under_qemu("its posix_spawn does not report errors")
def test_a_script_with_no_first_line_runs_as_in_a_shell(sim):
    (sim.folder / "script").write_text("echo $1 >>ran")
    (sim.folder / "script").chmod(0o755)
    sim.run("sweep", "--grid", "a=7", "--", "./script", "{a}")
    assert lines_of(sim, "ran") == ["7"]


def test_a_passing_fault_of_the_driver_stops_nothing(sim):
    sim.set([gpu()])
    write_jobs(sim, GATED, "true")
    sweep = sim.start("sweep", "jobs.txt")
    eventually(lambda: lines_of(sim, "started"))
    sim.break_driver_for(sweep.pid, readings=6)
    sim.set([gpu()])
    (sim.folder / "go").touch()
    assert "2 of 2 jobs done" in sweep.communicate()[0]


def test_a_full_disk(sim):
    sim.set([gpu()], log=None)
    command = ["sweep", "-j1", "--grid", "n=1..50", "--", "true", "{n}"]
    result = sim.run(
        *command, code=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))
    )
    assert "journal: File too large. Free some space" in result.stderr
    report = sim.json(*command)
    assert report["skipped"] == result.stderr.count(" done in ") + 1 > 5  # the last was in its record
    assert states(report) == ["done"] * 50


def test_jobs_go_on_while_the_report_cannot_be_written(sim):
    sim.set([gpu()], log=None)
    (sim.folder / "out/timeline.svg/in-the-way").mkdir(parents=True)
    result = sim.run(
        "sweep", "-j1", "--out", "out", "--grid", "t=0,2.5,0.3,0.1", "--", "sleep", "{t}", code=2
    )
    assert result.stderr.count(" done in ") == 4
    assert "can't write out/timeline.svg" in result.stderr


def test_a_journal_of_version_one_resumes(sim):
    (sim.folder / "old").mkdir()
    shutil.copy(ROOT / "tests/data/journal-v1", sim.folder / "old/journal")
    write_jobs(sim, "echo a >>ran", "echo b >>ran; false", "echo a >>ran")
    assert sim.json("sweep", "--out", "old", "jobs.txt", code=1)["skipped"] == 2
    assert lines_of(sim, "ran") == ["b"]
    for content, words in (("gpudibs-journal 3\n", "newer gpudibs"), ("my diary\n", "not a sweep's journal")):
        (sim.folder / "old/journal").write_text(content)
        assert words in sim.run("sweep", "--out", "old", "jobs.txt", code=2).stderr
        assert (sim.folder / "old/journal").read_text() == content


@pytest.mark.parametrize(
    ("arguments", "env"),
    [
        ("--from - -", {}),
        ("--from /dev/stdin -", {}),
        ("-", {"GPUDIBS_FROM": "-"}),
        ("--from - - --dry-run", {}),
    ],
)
def test_one_stream_cannot_be_both_the_machine_and_the_jobs(sim, arguments, env):
    result = sim.run("sweep", *arguments.split(), input=sim.out("snapshot"), env=env, code=2)
    assert "can't be both" in result.stderr
    assert not list(sim.folder.glob("gpudibs-sweep*"))


def test_a_dry_run_prints_no_control_character_but_a_tab(sim):
    assert sim.out("sweep", "--dry-run", "-", input="echo\t\x1b[2J\x07\x9b") == "echo\t�[2J��"
    assert sim.out("sweep", "--dry-run", "--grid", "a=\x1b", "--", "echo", "{a}") == "echo '�'"


def test_an_unusable_claims_folder_is_refused_before_anything_is_made(sim):
    write_jobs(sim, "true")
    refusal = sim.run("sweep", "jobs.txt", env={"GPUDIBS_DIR": str(sim.folder / "jobs.txt")}, code=2)
    assert "jobs.txt can't be used" in refusal.stderr
    assert not list(sim.folder.glob("gpudibs-sweep*"))
