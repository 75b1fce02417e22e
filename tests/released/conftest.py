"""What users of the last release, 0.2.0, rely on. Nothing here needs a build of that release."""

import json
import os

import pytest
from binaries import CUBIN, PTX, fatbin, image, library
from cli.test_build_plan import toolkit
from simulator import GIB, LOST, eventually, gpu, user, uuid


@pytest.fixture
def nvidia(sim):
    """A machine that fills every list of every report: links, processes, faults, MIG, a toolkit and ops.so."""
    sizes = {"cores": 16896, "clock": 1980, "memory_clock": 2619, "bus_width": 5120}
    gpus = [
        gpu(nvlinks="2,2", numa=0, used=2 * GIB, temperature=70, **sizes),
        gpu(nvswitch=18, numa=0, used=30 * GIB, utilization=90, power=500_000, display=1),
        gpu(nvlinks="0,0", numa=1, used=GIB // 2, power=90_500),
        gpu(name="Tesla T4", total=15 * GIB, major=7, minor=5, power=20_000, mode=3),
        gpu(nvswitch=18, numa=1),
        gpu(remap_failure=1),
        gpu(fail={"*": LOST}),
        gpu(mig_slots=7, utilization=None),
    ]
    slices = [
        {"gpu": 7, "slot": n, "uuid": uuid(10 + n, "MIG"), "name": "1g", "total": 10 * GIB, "gi": n, "ci": 0}
        for n in (0, 3)
    ]
    processes = [
        {"on": uuid(1), "pid": os.getpid(), "memory": 29 * GIB},
        {"on": uuid(1), "pid": 2**22 + 1, "memory": GIB, "graphics": 1},
    ]
    sim.set(gpus, slices, processes)
    library(sim, "ops.so", fatbin(image(CUBIN, 90), image(PTX, 80, (8, 0))))
    sim.env |= {"CUDA_DEVICE_ORDER": "PCI_BUS_ID", "CUDA_HOME": toolkit(sim.folder / "cuda")}


@pytest.fixture
def in_use(sim, nvidia):
    """The `nvidia` machine with a finished job, a shared GPU, a hold, a waiter and a usage log."""
    (sim.folder / "usage").mkdir()
    sim.write_system({"etc/gpudibs.json": json.dumps({"usage_log": str(sim.folder / "usage")})})
    sim.run("wait", sim.out("submit", "true"))
    job = sim.running("--only", "0", "--mem", "20G", "--label", "training", "--time-limit", "1h")
    sim.allocate(0, job.pid, GIB)
    sim.run("hold", "--only", "4", "--during", "1h", **user("bob"))
    sim.waiting("--only", "4", **user("carol"))
    eventually(lambda: sim.json("status")["queue"][0]["kept"])
