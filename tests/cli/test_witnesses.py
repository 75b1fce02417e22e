"""A live claim counts at every instant, whatever is deleted."""

import fcntl
import json
import os
import shutil
import signal
from pathlib import Path

import pytest
from referee import USERS, public_simulator
from simulator import GIB, eventually, gpu, is_alive, kill_at_once, not_under_qemu, send, user

DELETIONS = ["parent/claims/claim-*", "parent/claims/*", "parent/claims", "parent"]


@pytest.fixture(autouse=True)
def machine(sim):
    sim.claims = sim.folder / "parent/claims"
    sim.env["GPUDIBS_DIR"] = str(sim.claims)
    sim.set([gpu()] * 2)
    yield
    send(sim.supervisors(), signal.SIGCONT)


def stop(pids):
    send(pids, signal.SIGSTOP)
    for pid in pids:
        eventually(lambda pid=pid: ") T " in Path(f"/proc/{pid}/stat").read_text())


def delete_behind_their_backs(sim, what="parent/claims"):
    stop(sim.supervisors())
    sim.execute(["sh", "-c", f"rm -r {what}"])


def is_granted(sim, *request, **options):
    code = sim.run("run", "--no-wait", *request, "true", code=None, **options).returncode
    assert code in (0, 124)
    return code == 0


@pytest.mark.parametrize("what", DELETIONS)
def test_a_stopped_holder_keeps_its_gpu_and_no_other(sim, what):
    job = sim.running("--only", "0", **user("alice"))
    (before,) = sim.held()
    delete_behind_their_backs(sim, what)
    (claim,) = sim.held()
    assert (claim["id"], claim["user"], claim["pid"]) == (before["id"], "alice", job.pid)
    assert (is_granted(sim, "--only", "0"), is_granted(sim, "--only", "1")) == (False, True)
    waiter = sim.waiting("--only", "0")
    job.end()
    assert waiter.gpus() == "0"


def test_a_stopped_program_keeps_all_its_claims_and_none_that_it_released(sim):
    sim.set([gpu()] * 5)
    program = sim.start_python("""
        import os
        held = [gpudibs.claim(only=[index]) for index in range(5)]
        if os.fork() == 0:
            os.read(0, 1)  # a child with copies of every lock
            os._exit(0)
        held[2].release()
        print()
        input()
    """)
    program.stdout.readline()
    stop([program.pid])
    shutil.rmtree(sim.claims)
    assert sorted(claim["gpus"][0]["index"] for claim in sim.held()) == [0, 1, 3, 4]
    program.kill()
    program.wait()
    assert sim.held() == []


def test_shares_holds_and_quotas_keep_their_meaning(sim):
    sim.write_system({"etc/gpudibs.json": json.dumps({"max_gpus_per_user": 1})})
    sim.running("--only", "0", "--mem", "50G", **user("alice"))
    sim.run("hold", "--only", "1", "--during", "1h", **user("bob"))
    delete_behind_their_backs(sim)
    assert not is_granted(sim, "--only", "0", "--mem", "40G", **user("carol"))
    assert not is_granted(sim, "--only", "1", "--mem", "1G", **user("carol"))
    assert not is_granted(sim, "--only", "0", "--mem", "20G", **user("bob"))
    assert is_granted(sim, "--only", "1", **user("bob"))
    assert is_granted(sim, "--only", "0", "--mem", "20G", **user("carol"))
    send(sim.supervisors(), signal.SIGCONT)
    eventually(lambda: len(list(sim.claims.glob("claim-*"))) == 2)


@not_under_qemu("it makes up a process's own start time")
def test_a_jobs_memory_is_still_traced_to_its_share(sim):
    job = sim.running("--only", "0", "--mem", "40G")
    sim.allocate(0, job.pid, 40 * GIB)
    delete_behind_their_backs(sim)
    assert is_granted(sim, "--only", "0", "--mem", "35G")


def test_nested_claims_stay_within_their_jobs_share(sim):
    sim.running("--only", "0", "--mem", "40G")
    inside = {"env": {"GPUDIBS_CLAIM": sim.held()[0]["id"], "CUDA_VISIBLE_DEVICES": "0"}}
    sim.running("--mem", "25G", **inside)
    delete_behind_their_backs(sim)
    assert not is_granted(sim, "--mem", "20G", **inside)
    assert is_granted(sim, "--mem", "10G", **inside)
    assert is_granted(sim, "--only", "0", "--mem", "35G")


@pytest.mark.parametrize("command", ["run", "submit"])
def test_a_job_with_no_supervisor_keeps_its_gpu_and_its_leftover_child_does_not(sim, command):
    script = "sleep 300 & echo $$ $! > pids.new; mv pids.new pids; wait"
    started = sim.start(command, "--only", "0", "sh", "-c", script)
    eventually((sim.folder / "pids").exists)
    job, child = map(int, (sim.folder / "pids").read_text().split())
    try:
        eventually(lambda: sim.held()[0]["pid"] == job)
        shutil.rmtree(sim.claims, ignore_errors=True)
        eventually(lambda: list(sim.claims.glob("claim-*")))  # the job has no lock on this new record
        supervisors = sim.supervisors()
        kill_at_once(supervisors)
        eventually(lambda: not any(map(is_alive, supervisors)))
        assert not is_granted(sim, "--only", "0")
        shutil.rmtree(sim.claims)
        assert not is_granted(sim, "--only", "0")
        os.kill(job, signal.SIGKILL)
        started.wait()
        eventually(lambda: sim.held() == [])
        assert is_alive(child)
    finally:
        send([child], signal.SIGKILL)


def test_a_released_hold_does_not_come_back(sim):
    hold = sim.out("hold", "--during", "1h")
    stop(sim.supervisors())
    sim.run("release", hold)
    assert sim.held() == []
    shutil.rmtree(sim.claims)
    send(sim.supervisors(), signal.SIGCONT)
    eventually(lambda: sim.supervisors() == [])
    assert sim.held() == []


def test_a_hold_can_be_extended_and_released_just_after_its_record_is_deleted(sim):
    hold = sim.out("hold", "--during", "1h")
    for command in (["extend", hold, "1h"], ["release", hold]):
        shutil.rmtree(sim.claims, ignore_errors=True)
        sim.run(*command)
    assert sim.held() == []


def test_folders_side_by_side_are_apart_and_a_link_leads_to_the_same(sim):
    sim.running("-n", "2")
    (sim.folder / "link").symlink_to("parent")
    delete_behind_their_backs(sim)
    assert is_granted(sim, env={"GPUDIBS_DIR": str(sim.folder / "parent/other")})
    assert not is_granted(sim, env={"GPUDIBS_DIR": str(sim.folder / "link/claims")})


def test_another_programs_lock_on_the_folder_is_no_claim(sim):
    sim.running("--only", "0")
    folder = os.open(sim.claims, os.O_RDONLY)
    fcntl.lockf(folder, fcntl.LOCK_SH)
    assert len(sim.held()) == 1
    delete_behind_their_backs(sim, "parent/claims/*")
    assert (is_granted(sim, "--only", "0"), is_granted(sim, "--only", "1")) == (False, True)
    os.close(folder)


def test_a_container_that_mounts_only_the_folder_sees_its_witnesses(sim):
    container = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-ec"]
    mount = "mount -t tmpfs none private; mkdir private/claims; mount --bind parent/claims private/claims"
    (sim.folder / "private").mkdir()
    sim.running("-n", "2")
    if sim.execute([*container, mount], code=None).returncode != 0:
        pytest.skip("this system allows no mounts in a namespace")
    delete_behind_their_backs(sim, "parent/claims/*")
    sim.execute([*container, f"{mount}; GPUDIBS_DIR=private/claims gpudibs run --no-wait true"], code=124)


def test_a_colleague_can_enter_new_parents_and_sees_the_witnesses():
    with public_simulator() as sim:
        sim.claims = sim.folder / "new/parents/claims"
        sim.env["GPUDIBS_DIR"] = str(sim.claims)
        sim.running("--only", "0", umask=0o077, **USERS[0])
        assert [folder.stat().st_mode & 0o777 for folder in sim.claims.parents[:2]] == [0o755] * 2
        delete_behind_their_backs(sim, "new/parents/claims/*")
        try:
            assert not is_granted(sim, "--only", "0", **USERS[-1])
            assert is_granted(sim, "--only", "1", **USERS[-1])
        finally:
            send(sim.supervisors(), signal.SIGCONT)
