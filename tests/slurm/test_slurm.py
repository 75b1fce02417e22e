"""Sweeps on a real slurmctld and slurmd, which scripts/with-slurm starts. Its arrays hold 5 tasks at most."""

import os
import signal
import sys
from pathlib import Path

import pytest
from simulator import eventually, gpu, python_script
from sweeps import assert_arguments_arrive_unchanged, lines_of, states, write_jobs

GATED = "echo $SLURM_JOB_ID >>started; until [ -e go ]; do sleep 0.05; done"
SWEEP = ["sweep", "--on", "slurm", "jobs.txt"]


@pytest.fixture(autouse=True)
def cluster(sim):
    sim.env["SLURM_CONF"] = os.environ["SLURM_CONF"]
    yield
    sim.execute(["scancel", "--me"])


def start(sim, count, *options):
    sweep = sim.start(*SWEEP, *options)
    eventually(lambda: len(lines_of(sim, "started")) == count)
    return sweep


def test_a_line_gets_as_many_gpus_as_it_names(sim):
    show = "printenv CUDA_VISIBLE_DEVICES"
    write_jobs(sim, show, f"CUDA_VISIBLE_DEVICES=6,7 {show}", f"CUDA_VISIBLE_DEVICES=7 {show}")
    assert [lines_of(sim, job["log"])[0].count(",") for job in sim.json(*SWEEP)["jobs"]] == [0, 1, 0]


def test_arrays_failures_and_resuming(sim):
    write_jobs(
        sim,
        *[f"echo {n}:$CUDA_VISIBLE_DEVICES:$SLURM_JOB_ACCOUNT >>ran" for n in range(6)],
        "echo why; echo bad >>ran; exit 3",
    )
    result = sim.run(
        *SWEEP, "-n", "2", "--name", "H1", "--retries", "1", "--sbatch-arg=--account=lab", code=1
    )
    ran = sorted(lines_of(sim, "ran"))
    assert [line.split(":")[0] for line in ran] == [*"012345", "bad", "bad"]
    assert all(line.count(",") == 1 and line.endswith(":lab") for line in ran[:6])
    assert "sent 5 jobs" in result.stderr
    assert "failed (3)" in result.stdout
    assert "  | why" in result.stdout
    assert "GPU localhost:1" in (sim.folder / "gpudibs-sweep-jobs/timeline.svg").read_text()
    assert sim.json(*SWEEP, "-n", "2", code=1)["skipped"] == 6


def test_arguments_arrive_unchanged(sim):
    assert_arguments_arrive_unchanged(sim, "--on", "slurm")


@pytest.mark.parametrize(("options", "at_once"), [(["--per-gpu", "2"], 8), (["--jobs", "3"], 3)])
def test_packing(sim, options, at_once):
    write_jobs(sim, *[GATED] * (at_once + 1))
    sweep = start(sim, at_once, *options)
    assert sim.execute(["squeue", "-hro", "%T"]).stdout.split().count("PENDING") == 1
    (sim.folder / "go").touch()
    assert sweep.wait() == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--per-gpu 3", "a GPU has 4 shards"),
        ("--name a100", "matches 0"),
        ("-n 5", "Slurm refuses"),
        ("--sbatch-arg=--partition=none", "invalid partition"),
    ],
)
def test_refusals(sim, options, words):
    write_jobs(sim, "true")
    assert words in sim.run(*SWEEP, *options.split(), code=2).stderr
    assert sim.json("sweep", "jobs.txt")["skipped"] == 0


def test_a_killed_client_finds_its_jobs_again(sim):
    write_jobs(sim, *[GATED] * 6)
    first = start(sim, 4)
    first.kill()
    first.wait()
    assert "Resume with --on slurm" in sim.run("sweep", "jobs.txt", code=2).stderr
    sweep = sim.start(*SWEEP)
    assert any("6 still going" in line for line in sweep.stderr)
    (sim.folder / "go").touch()
    assert sweep.wait() == 0
    assert len(lines_of(sim, "started")) == 6


def test_jobs_that_slurm_cancels_or_times_out(sim):
    write_jobs(sim, *[f"trap 'exit 0' TERM; {GATED}"] * 2)
    sweep = start(sim, 2)
    cancelled, timed_out = lines_of(sim, "started")
    name = sim.execute(["squeue", "-hro", "%A %i"]).stdout.split()
    sim.execute(["scancel", name[name.index(cancelled) + 1]])
    sim.execute(["scontrol", "update", f"JobId={name[name.index(timed_out) + 1]}", "EndTime=now+1"])
    table = sweep.communicate()[0]
    assert sweep.returncode == 1
    assert "Slurm says CANCELLED" in table
    assert "Slurm says TIMEOUT" in table


def test_ctrl_c_cancels(sim):
    write_jobs(sim, *[GATED] * 7)
    sweep = start(sim, 4, "--json")
    sweep.send_signal(signal.SIGINT)
    assert sweep.communicate()[0].count('"interrupted"') == 7
    assert sim.execute(["squeue", "-h"]).stdout == ""
    (sim.folder / "go").touch()
    assert states(sim.json(*SWEEP)) == ["done"] * 7


@pytest.fixture
def controller():
    pid = int(Path(os.environ["SLURM_CONF"]).with_name("slurmctld.pid").read_text())
    yield pid
    os.kill(pid, signal.SIGCONT)


def wrap(sim, command, first):
    """The environment in which a shell line runs before each call of a Slurm command."""
    (sim.folder / command).write_text(f'#!/bin/sh\n{first}\nexec /usr/bin/{command} "$@"\n')
    (sim.folder / command).chmod(0o755)
    return {"PATH": f"{sim.folder}:/usr/bin:/bin"}


def test_a_silence_is_reported_once(sim, controller):
    write_jobs(sim, "true")
    os.kill(controller, signal.SIGSTOP)
    sweep = sim.start(*SWEEP, env=wrap(sim, "scontrol", "echo once >>asked"))
    eventually(lambda: len(lines_of(sim, "asked")) >= 3)
    os.kill(controller, signal.SIGCONT)
    events = sweep.communicate()[1]
    assert (sweep.returncode, events.count("does not answer"), events.count("answers again")) == (0, 1, 1)


def test_a_controller_that_does_not_answer_for_a_while(sim, controller):
    # The first sbatch meets a stopped controller, which still gets its request when it goes on.
    env = wrap(sim, "sbatch", f"mkdir stopped 2>/dev/null && kill -STOP {controller}")
    write_jobs(sim, *[f"echo {n} >>ran; sleep 1" for n in range(3)])
    sweep = sim.start(*SWEEP, env=env)
    assert any("Slurm does not answer" in line for line in sweep.stderr)
    os.kill(controller, signal.SIGCONT)
    assert sweep.wait() == 0
    assert sorted(lines_of(sim, "ran")) == ["0", "1", "2"]


def test_inside_an_allocation_a_plain_sweep_uses_its_gpus(sim):
    sim.set([gpu()] * 4)
    write_jobs(sim, *["echo $CUDA_VISIBLE_DEVICES >>gpus; sleep 0.2"] * 8)
    sim.execute(
        [
            "srun",
            "--gres=gpu:2",
            "sh",
            "-c",
            "echo $CUDA_VISIBLE_DEVICES >granted; gpudibs sweep --per-gpu 2 jobs.txt",
        ]
    )
    assert set(lines_of(sim, "gpus")) == set(lines_of(sim, "granted")[0].split(","))


def test_the_users_filters_hide_no_task(sim):
    filters = {
        "SQUEUE_PARTITION": "other",
        "SQUEUE_USERS": "nobody",
        "SCANCEL_PARTITION": "other",
        "SINFO_PARTITION": "other",
    }
    assert sim.execute(["sinfo", "-h"], env=filters).stdout == ""
    write_jobs(sim, *[f"echo $SQUEUE_PARTITION >seen; {GATED}"] * 5)
    sweep = sim.start(
        *SWEEP, "--name", "h100", "--json", env=filters | wrap(sim, "squeue", 'echo "$*" >>asked')
    )
    eventually(lambda: len(lines_of(sim, "started")) == 4 and lines_of(sim, "asked"))
    sweep.send_signal(signal.SIGINT)
    assert sweep.communicate()[0].count('"interrupted"') == 5
    assert sim.execute(["squeue", "-h"]).stdout == ""
    assert lines_of(sim, "seen") == ["other"]
    assert all(f"--user={os.getuid()}" in call for call in (sim.folder / "asked").read_text().splitlines())


def test_a_job_may_be_requeued_if_its_owner_says_so(sim):
    write_jobs(sim, GATED)
    sweep = start(sim, 1, "--sbatch-arg=--requeue")
    job = lines_of(sim, "started")[0]
    sim.execute(["scontrol", "requeue", job])
    eventually(lambda: sim.execute(["squeue", "-ho", "%T"]).stdout == "PENDING\n")
    eventually(lambda: len(lines_of(sim, "started")) == 2, seconds=90)
    (sim.folder / "go").touch()
    assert sweep.wait() == 0


@pytest.mark.parametrize("env", [{}, {"SBATCH_REQUEUE": "0"}])
def test_no_job_is_requeued_otherwise(sim, env):
    sim.env |= env
    write_jobs(sim, GATED)
    start(sim, 1)
    assert "Requeue=0" in sim.execute(["scontrol", "show", "job", lines_of(sim, "started")[0]]).stdout


# Slurm's own --clusters needs an accounting database. In its place, this reaches the cluster only if it is named.
FAR_CLUSTER = """
[ "${0##*/}" != sbatch ] || named=$SBATCH_CLUSTERS
for word; do
  shift
  case $word in --clusters=*) named=${word#*=} ;; *) set -- "$@" "$word" ;; esac
done
case ${0##*/}:$named in
sbatch:near,far) echo "$(env -u SBATCH_CLUSTERS /usr/bin/sbatch "$@");far"; exit ;;
scontrol:near | *:far) ;;
*) exit 0 ;;
esac
"""


@pytest.mark.parametrize(
    ("options", "variables"),
    [(["--sbatch-arg=--clusters=near,far"], {}), ([], {"SBATCH_CLUSTERS": "near,far"})],
)
def test_tasks_are_followed_to_their_cluster(sim, options, variables):
    for command in "sbatch", "squeue", "scancel", "scontrol":
        env = wrap(sim, command, FAR_CLUSTER)
    write_jobs(sim, *[GATED] * 2)
    first = sim.start(*SWEEP, *options, env=env | variables)
    assert any(line.endswith(" on far\n") for line in first.stderr)
    eventually(lambda: len(lines_of(sim, "started")) == 2)
    first.kill()
    first.wait()
    resumed = sim.start(*SWEEP, "--json", env=env)
    assert any("2 still going" in line for line in resumed.stderr)
    resumed.send_signal(signal.SIGINT)
    assert resumed.communicate()[0].count('"interrupted"') == 2
    assert sim.execute(["squeue", "-h"]).stdout == ""


def test_rows_results_and_detaching_work_on_slurm(sim):
    (sim.folder / "rows.csv").write_text("LR;note\n0,5;a\n0,25;b\n")
    script = 'echo {\\"loss\\": {lr}, \\"unbuffered\\": $PYTHONUNBUFFERED} >"$GPUDIBS_RESULT"'
    id = sim.out(
        "sweep",
        "--on",
        "slurm",
        "--detach",
        "--time-limit",
        "90",
        "--rows",
        "rows.csv",
        "--",
        "sh",
        "-c",
        script,
    )
    sim.run("wait", id)
    assert sim.out("results", "--sort", "loss").splitlines()[1].split() == [
        "2",
        "0.25",
        "b",
        "0.25",
        "1",
        "done",
    ]


def test_a_task_keeps_its_log_its_folder_and_the_truth_about_what_it_leaves(sim):
    write_jobs(
        sim,
        "echo one; echo two >/dev/stderr; touch {dir}/saved; yes | head -1",
        "sleep 300 & true",
        "(timeout 4 sh -c 'while :; do :; done'; touch finished) & true",
        "python3 -c 1/0",
    )
    logged, idle, working, raised = sim.json(*SWEEP, code=1)["jobs"]
    assert (lines_of(sim, logged["log"]), os.listdir(sim.folder / logged["dir"])) == (
        ["one", "two", "y"],
        ["saved"],
    )
    assert [job["state"] for job in (logged, idle, working)] == ["done", "done", "failed"]
    assert (sim.folder / "finished").exists()
    assert raised["cause"] == "ZeroDivisionError: division by zero"


def test_a_task_that_cannot_start_is_named_and_can_be_cancelled(sim):
    write_jobs(sim, "true")
    sweep = sim.start(*SWEEP, "--sbatch-arg=--hold")
    assert any("JobHeldUser" in line for line in sweep.stderr)
    sim.run("cancel", "1.1")
    assert "1 cancelled" in sweep.communicate()[0]


def test_eight_ranks_get_eight_gpus(sim):
    rank = python_script("print(gpudibs.resolve_device())")
    devices = sim.execute(["srun", "--ntasks=8", sys.executable, "-c", rank]).stdout.split()
    assert sorted(devices) == [f"cuda:{n}" for n in range(8)]


def test_frozen_code_and_a_notifier_work_on_slurm(sim):
    project = sim.folder / "project"
    project.mkdir()
    (project / "train.py").write_text("import model")
    (project / "model.py").write_text("print('old')")
    before = sim.out("submit", "-n", "0", "--", "sh", "-c", "until [ -e go ]; do sleep 0.05; done")
    options = ["--on", "slurm", "--detach", "--after", before, "--freeze", "--notify", "cat >../told"]
    job = sim.out("sweep", *options, "--grid", "n=1", "--", sys.executable, "train.py", "{n}", cwd=project)
    (project / "model.py").write_text("print('new')")
    (sim.folder / "go").touch()
    sim.run("wait", job)
    assert sim.out("logs", f"{job}.1") == "old"
    assert '"state":"done"' in "".join(eventually(lambda: lines_of(sim, "told")))
