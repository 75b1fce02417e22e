"""In these tests `old` runs a released build, and `sim` today's. They share a machine and a claims folder."""

import os
from pathlib import Path

import pytest
from binaries import CUBIN, PTX, fatbin, image, library
from cli.test_amd import plant
from cli.test_build_plan import toolkit
from simulator import GIB, LOST, ROOT, Simulator, gpu, uuid

RELEASES = dict(map(str.split, Path(__file__).with_name("commits.txt").read_text().splitlines()))


@pytest.fixture(params=RELEASES, ids=RELEASES.get)
def release(request):
    """The build folder of a release. Its source is in `source`."""
    folder = ROOT / "build/released" / request.param
    assert (folder / "built").exists(), "the release is not built: run `make test-released`"
    return folder


@pytest.fixture
def old(sim, release):
    simulator = Simulator(sim.folder, build=release)
    simulator.env["LD_LIBRARY_PATH"] = sim.env["LD_LIBRARY_PATH"]
    yield simulator
    simulator.stop_all()


@pytest.fixture
def nvidia(sim, old):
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
    for one in (sim, old):
        one.env |= {"CUDA_DEVICE_ORDER": "PCI_BUS_ID", "CUDA_HOME": toolkit(sim.folder / "cuda")}


@pytest.fixture
def amd(sim, old):
    plant(sim, "mi300")
