"""Done means that a job's work ran to its own end with status 0, and a failure has its cause."""

import json
import os
import signal
import sys

import pytest
from simulator import GIB, LOST, eventually, gpu, is_alive, kill_at_once, not_under_qemu
from sweeps import gated, job_of, lines_of, states, submit, write_jobs

pytestmark = not_under_qemu("it makes up a process's own start time, by which jobs are found")

BUSY = f"{sys.executable} -c 'import sys, time\nwhile time.process_time() < 0.5: pass\nsys.exit({{}})'"


def test_a_line_has_the_status_that_bash_with_pipefail_gives(sim):
    (sim.folder / "activate").write_text("export INSIDE=1")
    statuses = {
        "sh -c 'exit 3' &> log": 3,
        "sh -c 'exit 4' 2>&1 | tee log2": 4,
        "yes | head -1": 0,
        "yes | head -1 && exit 5 # why": 5,
        "yes | head -1 || exit 6": 0,
        "(exit 7) | yes | head -1": 7,
        "true | sh -c 'exit 141'": 141,
        "false && true | true": 1,
        "! true | true": 1,
        "if yes | grep -q y; then sh -c 'exit 8'; fi": 8,
        "if ! yes | grep -q y; then false; fi": 0,
        "yes | head -1 && [[ -d . || a =~ a|b ]] && exit 9": 9,
        'f="$(yes | head -1)" && test $f = y': 0,
        "set -e; (yes | head -1); sh -c 'exit 10'": 10,
        'test "$(echo ${X:-a&&b} $((1 | 2)) | cat)" = "a&&b 3"': 0,
        "echo a | for i in 1; do cat; done >| out": 0,
        "case a in a|b) true ;; esac": 0,
        "sh -c 'exit 11' & sleep 0.3 & wait": 11,
        "sleep 300 & sleep 0.1; kill $!; sleep 0.1": 0,
        "[[ a == a && b == b ]] && yes | head -1": 0,
        'source activate; test "$INSIDE"': 0,
        "for i in 1 2; do echo $i; done | grep -q 3": 1,
    }
    write_jobs(sim, *statuses)
    report = sim.json("sweep", "jobs.txt", code=1)
    assert dict(zip(statuses, [job["exit_status"] for job in report["jobs"]], strict=True)) == statuses


@pytest.mark.parametrize(
    "lines",
    [
        [". ./env.sh"],
        ["set -eu"],
        ["[ -f data ] || exit 1"],
        ["exit"],
        ["exec > log 2>&1"],
        ["cd /tmp || { echo no; exit 1; }"],
        ["source ~/.bashrc >/dev/null 2>&1"],
        ["[ -f env.sh ] && . env.sh"],
        ['eval "$(conda shell.bash hook)"'],
        ["seeds=(1 2 3)"],
        ["run() { touch ran; }"],
        ["if false; then", "touch ran", "fi"],
        ["for s in 1 2; do", "touch ran", "done"],
        ["cat >ran <<END", "text", "END"],
        ["true &&", "touch ran"],
        ["echo 'two", "lines'"],
        ["echo $(touch ran"],
    ],
    ids=lambda lines: lines[0],
)
def test_a_script_is_refused_before_anything_runs(sim, lines):
    write_jobs(sim, "touch ran", "echo $(touch ran) `touch ran`", *lines)
    refusal = sim.run("sweep", "jobs.txt", code=2).stderr
    assert "line 3" in refusal
    assert "gpudibs submit --" in refusal
    assert not (sim.folder / "ran").exists()


def test_lines_are_continued_as_bash_does(sim):
    lines = ["echo a\\", "  b", "echo c\\", "d", 'echo "e \\', '  f"', "echo g\\\\", "echo h"]
    write_jobs(sim, *lines)
    logs = [(sim.folder / job["log"]).read_text() for job in sim.json("sweep", "jobs.txt")["jobs"]]
    assert "".join(logs) == sim.execute(["bash", "jobs.txt"]).stdout


def test_a_line_that_names_its_gpus_stays_on_its_claim(sim):
    show = "printenv CUDA_VISIBLE_DEVICES"
    write_jobs(sim, f"CUDA_VISIBLE_DEVICES=0 {show} &", f"export CUDA_VISIBLE_DEVICES='1' && {show}")
    jobs = sim.json("sweep", "--only", "5", "jobs.txt")["jobs"]
    assert [lines_of(sim, job["log"]) for job in jobs] == [["5"], ["5"]]


def test_a_shells_variable_is_no_placeholder(sim):
    assert sim.out("sweep", "--dry-run", "--grid", "lr=1", "--", "x", "${lr}", "{lr}") == "x '${lr}' 1"


@pytest.mark.parametrize(("status", "state"), [(0, "done"), (3, "failed")])
def test_work_that_a_script_leaves_behind_is_waited_for_and_counts(sim, status, state):
    id = submit(sim, f"nohup {BUSY.format(status)} >/dev/null &")
    sim.run("wait", code=None)
    assert (job_of(sim, id)["state"], job_of(sim, id)["exit_status"]) == (state, status)


def test_only_idle_leftovers_are_stopped_and_the_claim_lasts_until_then(sim):
    idle = submit(sim, "setsid sleep 300 & echo $! >idle")
    on_gpu = submit(sim, f"sh -c '{gated('started', 'go')}' &")
    sim.allocate(1, int(eventually(lambda: lines_of(sim, "started"))[0]), GIB)
    sim.run("wait", idle)
    assert "which was idle" in job_of(sim, idle)["note"]
    assert not is_alive(*lines_of(sim, "idle"))
    assert (job_of(sim, on_gpu)["state"], len(sim.held())) == ("running", 1)
    (sim.folder / "go").touch()
    sim.run("wait")


def test_a_job_that_saves_a_checkpoint_at_a_shutdown_is_not_done(sim):
    write_jobs(sim, f"trap 'exit 0' TERM; {gated('started', 'go')}")
    sweep = sim.start("sweep", "jobs.txt")
    eventually(lambda: lines_of(sim, "started"))
    sweep.kill()
    kill_at_once([*lines_of(sim, "started"), *sim.supervisors()], signal.SIGTERM)
    eventually(lambda: states(sim.json("results")) == ["interrupted"])
    assert "this sweep has stopped" in sim.run("results").stderr
    (sim.folder / "go").touch()
    assert sim.json("sweep", "jobs.txt")["skipped"] == 0


@pytest.mark.parametrize("victim", ["supervisor", "standby", "log_writer"])
def test_killing_any_one_of_our_processes_loses_nothing(sim, victim):
    id = submit(sim, f"{gated('started', 'go')}; echo the end; exit 7")
    eventually(lambda: lines_of(sim, "started"))
    record = sim.folder.joinpath(job_of(sim, id)["log"]).with_suffix(".job")
    pid = json.loads(record.read_text().splitlines()[0])[victim]["pid"]
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: not is_alive(pid))
    assert (job_of(sim, id)["state"], len(sim.held())) == ("running", 1)
    (sim.folder / "go").touch()
    assert "failed (7)" in sim.run("wait", code=1).stderr
    assert (sim.out("logs"), sim.held()) == ("the end", [])


def test_nothing_that_a_job_writes_wipes_its_log(sim):
    script = (
        "echo one; echo two >/dev/stderr; echo three | tee /dev/stderr >/dev/null; echo four >/dev/stdout"
    )
    write_jobs(sim, script)
    sim.run("wait", submit(sim, script), sim.out("sweep", "--detach", "jobs.txt"))
    assert sim.out("logs", "1") == sim.out("logs", "2.1") == "one\ntwo\nthree\nfour"


@pytest.mark.uninstrumented
@pytest.mark.parametrize("how", ["cancel", "Ctrl-C"])
def test_a_sweeps_job_has_its_grace_however_it_is_stopped(sim, how):
    save = f"echo told >>told; {gated('saving', 'go')}; touch saved; exit"
    write_jobs(sim, f"trap '{save}' INT TERM; echo $PPID >supervisor; {gated('started', 'go')}")
    sim.skip_clock(0)
    sweep = sim.start("sweep", "--grace", "1h", "jobs.txt")
    eventually(lambda: lines_of(sim, "started"))
    if how == "cancel":
        sim.start("cancel", "1")
    else:
        sweep.send_signal(signal.SIGINT)
    eventually(lambda: lines_of(sim, "saving"))
    supervisor = int(lines_of(sim, "supervisor")[0])
    for minutes in (10, 20):  # at each, a sample of the GPU shows that the supervisor has seen the time
        earlier = sim.readings(supervisor)
        sim.skip_clock(60 * minutes)
        eventually(lambda earlier=earlier: sim.readings(supervisor) > earlier)
    (sim.folder / "go").touch()
    assert "1 interrupted" in sweep.communicate()[0]
    assert (lines_of(sim, "told"), (sim.folder / "saved").exists()) == (["told"], True)


def cause_of(sim, id):
    sim.run("wait", id, code=1)
    return job_of(sim, id)["cause_kind"], job_of(sim, id)["cause"]


@pytest.mark.parametrize(
    ("script", "kind", "cause"),
    [
        ("exit 137", None, None),
        ("kill -KILL $$", "signal", "killed by SIGKILL"),
        ("bash -c 'sh -c \"kill -SEGV \\$\\$\"; exit $?'", "signal", "killed by SIGSEGV"),
        (f"{sys.executable} -c '1 / 0'", "exception", "ZeroDivisionError: division by zero"),
        ("echo CUDA out of memory, halving the batch; echo epoch 1; echo no data; exit 1", None, None),
        ("echo DefaultCPUAllocator: failed to allocate, in torch.cuda; exit 1", None, None),
        *[
            (f'echo "{message}"; exit 1', "gpu_memory", "out of GPU memory")
            for message in [
                "Failed to allocate memory for requested buffer of size 1024",
                "Cuda failure 2 'out of memory'",
                "Triton Error [CUDA]: out of memory",
                "cudaMalloc failed: out of memory",
            ]
        ],
    ],
)
def test_the_cause_comes_from_evidence(sim, script, kind, cause):
    assert cause_of(sim, submit(sim, script)) == (kind, cause)
    assert cause is None or f"Job 1: {cause}" in sim.out("jobs")


def test_a_neighbour_on_the_gpu_is_named(sim):
    id = submit(sim, f"{gated('started', 'go')}; echo CUDA out of memory; exit 1", "--only", "0")
    eventually(lambda: lines_of(sim, "started"))
    neighbour = sim.spawn(["cat"])
    sim.allocate(0, neighbour.pid, 70 * GIB)
    (sim.folder / "go").touch()
    kind, cause = cause_of(sim, id)
    assert kind == "gpu_memory_shared"
    assert f"pid {neighbour.pid}" in cause


def test_a_faulty_gpu_and_a_time_limit_are_causes(sim):
    assert cause_of(sim, submit(sim, "sleep 300", "--time-limit", "0.2"))[0] == "time_limit"
    id = submit(sim, f"{gated('started', 'go')}; exit 1", "--only", "0")
    eventually(lambda: lines_of(sim, "started"))
    sim.set([gpu(fail={"*": LOST}), gpu()])
    (sim.folder / "go").touch()
    assert cause_of(sim, id)[0] == "gpu_fault"


def test_a_kill_is_for_host_memory_only_if_the_kernel_counted_one(sim):
    sim.write_system({"proc/vmstat": "oom_kill 4\n"})
    script = "sleep 0.2; echo oom_kill 5 >sysroot/proc/vmstat; kill -KILL $$"
    assert cause_of(sim, submit(sim, script)) == ("host_memory", "killed for lack of host memory")
    assert cause_of(sim, submit(sim, script))[0] == "signal"


def test_no_size_is_advised_after_a_job_ran_out(sim):
    write_jobs(sim, f"{gated('started', 'go')}; echo CUDA out of memory; exit 1")
    sweep = sim.start("sweep", "jobs.txt")
    sim.allocate(0, int(eventually(lambda: lines_of(sim, "started"))[0]), 78 * GIB)
    eventually(lambda: sim.json("results")["jobs"][0]["peak_memory"])
    (sim.folder / "go").touch()
    table = sweep.communicate()[0]
    assert "Job 1 failed: out of GPU memory" in table
    assert "--mem" not in table
