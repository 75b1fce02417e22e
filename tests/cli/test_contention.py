"""Many processes at once, and a claims folder that is misused."""

import fcntl
import os
import random
import shutil

import pytest
from referee import USERS, contend, public_simulator
from simulator import EMULATED, ROOT, about_then, eventually, gpu


@pytest.fixture
def public():
    with public_simulator() as simulator:
        yield simulator


def test_no_gpu_is_granted_twice_or_over_promised(public):
    assert contend(public, 32 if EMULATED else 256) == 0
    eventually(lambda: public.held() == [])
    assert public.json("status")["queue"] == []
    assert public.running("-n", "8", "--no-wait").gpus() == "0,1,2,3,4,5,6,7"


@pytest.mark.uninstrumented
def test_without_the_locking_the_same_test_finds_collisions(public):
    assert contend(public, 64, env={"LD_PRELOAD": str(public.folder / "sim/libno_locks.so")}) > 0


def test_a_stopped_holder_of_the_mutex_costs_no_safety(public):
    public.run("run", "true")
    with (public.claims / "mutex").open() as mutex:
        fcntl.flock(mutex, fcntl.LOCK_EX)
        assert contend(public, 48) == 0


def test_eight_runs_get_eight_gpus(sim):
    for _ in range(10):
        jobs = [sim.job() for _ in range(8)]
        assert sorted(job.gpus() for job in jobs) == list("01234567")
        for job in jobs:
            job.end()


def test_the_umask_changes_nothing(sim):
    sim.running("-n", "8", umask=0o077)
    sim.waiting(umask=0o077)
    modes = {
        path.name.split("-")[0]: path.stat().st_mode & 0o7777 for path in [sim.claims, *sim.claims.iterdir()]
    }
    assert modes == {
        "claims": 0o1777,
        "queue": 0o1777,
        "mutex": 0o644,
        "front": 0o644,
        "claim": 0o644,
        "bell": 0o644,
    }


def test_junk_harms_nothing(public):
    sim, victim = public, public.folder / "victim"
    sim.set([gpu()], log=None)
    victim.write_text("precious")
    sim.claims.mkdir()
    sim.claims.chmod(0o1777)
    for name in ("claim-1", "front-1", "hint-1", "bell-2", "mutex", "queue"):
        (sim.claims / name).symlink_to(victim)
    for name in ("claim-2", "front-2", "hint-2"):
        os.mkfifo(sim.claims / name)
    (sim.claims / "claim-3").mkdir()
    shutil.copy(ROOT / "tests/data/claim-v1", sim.claims / "claim-4")  # intact, but dead
    with (sim.claims / "claim-5").open("wb") as locked:
        fcntl.lockf(locked, fcntl.LOCK_EX)
        locked.write(random.randbytes(2**20))
        job = sim.running(**USERS[0])
        waiter = sim.waiting(**USERS[-1])
        job.end()
        assert waiter.gpus() == "0"
    assert victim.read_text() == "precious"


@pytest.mark.parametrize("record", ["claim-v1", "claim-v99"])
def test_a_live_record_of_any_release_is_respected(sim, record):
    sim.claims.mkdir()
    with (sim.claims / "claim-1").open("wb", buffering=0) as locked:
        fcntl.lockf(locked, fcntl.LOCK_EX)
        locked.write((ROOT / "tests/data" / record).read_bytes())
        assert sim.reasons("--mem", "70G")[0] == "claimed"


@pytest.mark.parametrize("deleted", ["claim-*", "."])
def test_a_deleted_record_comes_back(sim, deleted):
    sim.set([gpu()] * 2)
    job = sim.running()
    sim.start_python("held = gpudibs.claim(); print(); input()").stdout.readline()
    before = sim.held()
    sim.execute(["sh", "-c", f"rm -rf {sim.claims / deleted}"], code=None)
    eventually(lambda: sim.held() == about_then(before))
    waiter = sim.waiting()
    job.end()
    assert waiter.gpus() == "0"


def test_a_folder_that_cannot_be_used(public):
    public.claims.mkdir(0o555)
    assert "chmod 1777" in public.run("run", "true", code=125, **USERS[0]).stderr
    assert public.out("pick", **USERS[0]) == "0"
    assert (
        "Not a directory"
        in public.run("run", "true", code=125, env={"GPUDIBS_DIR": str(public.scenario)}).stderr
    )


def test_claims_cross_container_boundaries(sim):
    container = [
        "unshare",
        "--user",
        "--map-root-user",
        "--pid",
        "--fork",
        "--mount-proc",
        "--ipc",
        "--kill-child",
    ]
    if sim.execute([*container, "true"], code=None).returncode != 0:
        pytest.skip("this system allows no namespaces")
    sim.set([gpu()])
    inside = sim.spawn([*container, "sh", "-c", "gpudibs run sh -c 'echo; exec cat'; true"])
    inside.stdout.readline()
    assert [one["pid"] for one in sim.held()] == [None]
    waiter = sim.waiting()
    assert sim.execute([*container, "gpudibs", "run", "--no-wait", "true"], code=124)
    inside.kill()
    assert waiter.gpus() == "0"
