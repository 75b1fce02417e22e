"""What must add up, or be refused, for a promise to hold."""

import pytest
from simulator import BUILD, GIB, gpu, uuid


def have_slices(sim, used=0, processes=()):
    """Slices 0 and 1 are compute instances of one GPU instance. Slice 2 has memory of its own."""
    slices = [
        {
            "gpu": 0,
            "slot": n,
            "uuid": uuid(10 + n, "MIG"),
            "name": "2g",
            "total": 40 * GIB,
            "gi": gi,
            "ci": ci,
        }
        | {"used": used if gi == 1 else 0}
        for n, (gi, ci) in enumerate([(1, 0), (1, 1), (2, 0)])
    ]
    sim.set([gpu(mig_slots=7, utilization=None)], slices, processes)


def on(number):
    return ["--only", uuid(10 + number, "MIG")]


def status_of_run(sim, *request):
    return sim.run("run", "--no-wait", *request, "true", code=None).returncode


def test_promises_on_compute_instances_add_up_against_their_one_memory(sim):
    have_slices(sim)
    job = sim.running(*on(0), "--mem", "30G")
    assert status_of_run(sim, *on(1), "--mem", "30G") == 124
    assert status_of_run(sim, *on(1)) == 124
    assert status_of_run(sim, *on(2), "--mem", "30G") == 0
    assert sim.running("--exclude", uuid(12, "MIG"), "--mem", "5G").gpus() == uuid(11, "MIG")
    job.end()


def test_a_whole_compute_instance_has_all_its_memory(sim):
    have_slices(sim)
    sim.running(*on(0))
    assert status_of_run(sim, *on(1), "--mem", "1G") == 124


def test_memory_that_a_job_allocates_on_one_compute_instance_counts_once_on_the_other(sim):
    have_slices(sim)
    job = sim.running(*on(0), "--mem", "20G")
    have_slices(sim, 20 * GIB, [{"on": uuid(10, "MIG"), "pid": job.pid, "memory": 20 * GIB}])
    assert status_of_run(sim, *on(1), "--mem", "18G") == 0


@pytest.mark.uninstrumented
@pytest.mark.parametrize(
    ("magic", "code"),
    [("6969", 125), ("65735546", 125), ("01021997", 125), ("01021994", 0)],
    ids=["nfs", "fuse", "9p", "tmpfs"],
)
def test_a_folder_whose_locks_cannot_be_trusted_is_refused(sim, magic, code):
    env = {"LD_PRELOAD": str(BUILD / "sim/libfile_system.so"), "SIM_MAGIC": magic}
    assert ("can't be trusted" in sim.run("run", "true", env=env, code=code).stderr) == (code != 0)
