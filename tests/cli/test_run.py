"""`gpudibs run`: what the job gets, and when its claim ends."""

import os
import signal
import sys
from pathlib import Path

import pytest
from simulator import GIB, MISMATCH, eventually, gpu, not_under_qemu, used, user, uuid


def job_env(sim, *request, **options):
    return dict(line.split("=", 1) for line in sim.out("run", *request, "--", "env", **options).splitlines())


def test_the_job_gets_numbers_in_bus_order(sim):
    sim.set(used(30, 0, 0))
    env = job_env(sim, "-n", "2")
    assert (env["CUDA_VISIBLE_DEVICES"], env["CUDA_DEVICE_ORDER"]) == ("1,2", "PCI_BUS_ID")
    assert env["GPUDIBS_UUIDS"] == f"{uuid(1)},{uuid(2)}"
    assert len(env["GPUDIBS_CLAIM"]) == 10
    assert job_env(sim, "--uuid")["CUDA_VISIBLE_DEVICES"] == uuid(1)
    assert job_env(sim, env={"CUDA_VISIBLE_DEVICES": "0,2"})["CUDA_VISIBLE_DEVICES"] == "2"


def test_slices_are_named_and_claimed_by_uuid(sim):
    slices = [
        {"gpu": 0, "slot": n, "uuid": uuid(n, "MIG"), "total": 10 * GIB, "gi": n, "ci": 0} for n in (0, 1)
    ]
    sim.set([gpu(mig_slots=7)], slices)
    assert [sim.running().gpus() for _ in slices] == [uuid(0, "MIG"), uuid(1, "MIG")]


def test_the_job_keeps_the_pid_the_streams_and_the_status(sim):
    job = sim.start("run", "sh", "-c", 'read word; echo $$ "$word" "$1"; exit 7', "-", "--mem $x")
    assert job.communicate("hello\n") == (f"{job.pid} hello --mem $x\n", "")
    assert job.returncode == 7
    assert "/dev/pts" in sim.on_terminal("run", "--", "readlink", "/proc/self/fd/1")


@not_under_qemu("it forgets which signals were ignored")
@pytest.mark.parametrize("caller", [[], ["--ignore-signal=HUP,INT,PIPE,CHLD", "--block-signal=TERM"]])
def test_the_job_has_the_callers_signals(sim, caller):
    probe = ["grep", "^Sig[BI]", "/proc/self/status"]
    through_run = sim.execute(["env", *caller, sim.command, "run", "--", *probe])
    assert through_run.stdout == sim.execute(["env", *caller, *probe]).stdout


def test_the_job_has_no_child(sim):
    assert "ChildProcessError" in sim.run("run", sys.executable, "-c", "import os; os.wait()", code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["--", "no-such-program"], 127, "can't run 'no-such-program'"),
        (["--", "/etc/passwd"], 126, "Permission denied"),
        ([], 125, "needs a command"),
        (["--mem", "20", "true"], 125, "has no unit"),
        (["-n", "9", "true"], 125, "can never give 9 GPUs"),
        (["--mem", "90G", "true"], 125, "even when empty"),
        (["--name", "A100", "true"], 125, "To name the job, use --label"),
        (["-n", "2", "--nvlink", "true"], 125, "NVLink"),
    ],
)
def test_own_failures(sim, arguments, code, words):
    assert words in sim.run("run", *arguments, code=code).stderr
    assert sim.held() == []


def test_a_script_that_cannot_start_leaves_no_claim(sim):
    script = sim.folder / "script"
    script.write_text("#!/no/such/interpreter\n")
    script.chmod(0o755)
    sim.run("run", script, code=127)
    assert sim.held() == []
    script.write_text("echo no first line\n")
    assert sim.out("run", script) == "no first line"


def test_timeouts_say_who_is_in_the_way(sim):
    sim.set(used(0, 30))
    sim.running(**user("alice"))
    message = sim.run("run", "--timeout", "2", "true", code=124, **user("bob")).stderr
    assert "waiting for 1 GPU: place 1 in the queue" in message
    assert "held by alice (sh)" in message
    assert "30.0 GiB is in use" in message
    assert "without waiting" in sim.run("run", "--no-wait", "true", code=124).stderr
    assert sim.json("status")["queue"] == []


def test_fallback(sim):
    sim.set(used(30))
    assert job_env(sim, "--fallback", "--no-wait")["CUDA_VISIBLE_DEVICES"] == ""
    sim.set([gpu()], fail={"nvmlInit_v2": MISMATCH})
    sim.run("run", "true", code=125)
    assert "running without a GPU" in sim.run("run", "--fallback", "true").stderr


def test_a_job_that_closes_its_descriptors_keeps_its_claim(sim):
    job = sim.start("run", sys.executable, "-uc", "import os; os.closerange(3, 999); print(); input()")
    job.stdout.readline()
    assert [one["pid"] for one in sim.held()] == [job.pid]


@pytest.mark.parametrize("supervisor_killed", [False, True])
def test_a_leftover_grandchild_does_not_keep_it(sim, supervisor_killed):
    sim.set([gpu()])
    job = sim.start("run", "sh", "-c", "sleep 600 & echo; read word")
    job.stdout.readline()
    if supervisor_killed:
        os.kill(*eventually(lambda: sim.supervisors()), signal.SIGKILL)
    following = sim.waiting()
    assert following.keeps_waiting()
    job.kill()
    job.wait()
    assert following.gpus() == "0"
    following.end()
    eventually(lambda: not sim.supervisors())


def test_inside_a_job_its_gpus_are_its_own(sim):
    sim.running(**user("alice"))
    inside = """
        gpudibs pick -n all
        gpudibs run sh -c 'echo $CUDA_VISIBLE_DEVICES; gpudibs run -n 2 true; echo $?'
        gpudibs run sh -c 'touch started; exec sleep 600' >/dev/null 2>&1 &
        until [ -e started ]; do sleep 0.01; done
        gpudibs run printenv CUDA_VISIBLE_DEVICES
        gpudibs run -n 2 --no-wait true; echo $?
        env -u CUDA_VISIBLE_DEVICES gpudibs pick -n all
        kill $!
    """
    assert sim.out("run", "-n", "2", "sh", "-c", inside).split("\n") == [
        "1,2",
        "1",
        "125",
        "2",
        "124",
        "2",
    ]


def test_nested_jobs_share_out_their_parents_promise(sim):
    inside = "gpudibs run --mem 15G gpudibs run --mem 10G echo fits; gpudibs run --mem 30G true"
    result = sim.run("run", "--mem", "20G", "sh", "-c", inside, code=125)
    assert result.stdout == "fits\n"
    assert "this job was promised 20.0 GiB" in result.stderr


def test_a_saved_machine_has_a_private_folder_that_its_jobs_inherit(sim):
    del sim.env["GPUDIBS_DIR"]
    saved = sim.folder / "saved.json"
    sim.set([gpu(name=f"GPU of {sim.folder}")])
    saved.write_text(sim.out("snapshot"))
    before = set(Path("/dev/shm").glob("gpudibs*"))
    assert "CLAIM" in sim.out("run", "--from", "saved.json", "sh", "-c", "cd /; gpudibs status")
    (folder,) = set(Path("/dev/shm").glob(f"gpudibs-{os.geteuid()}-*")) - before
    assert folder.stat().st_mode & 0o777 == 0o700
    sim.execute(["rm", "-rf", folder], code=None)
