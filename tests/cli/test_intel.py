"""Intel's GPUs, through the real Level Zero loader with a simulated driver behind it."""

import re
import subprocess
from pathlib import Path

import pytest
from simulator import GIB, HANG, MIB, ROOT, gpu, line, not_under_qemu, used, user

pytestmark = not_under_qemu("there is no Level Zero loader for it")
LOADERS = {
    "without-zesInit": next(Path("/usr/lib").glob("*/libze_loader.so.1")),
    "with-zesInit": ROOT / "build/level-zero/lib/libze_loader.so.1",
}


def arc(bus, used=0.0, **fields):
    return {
        "name": "Intel(R) Arc(TM) B580",
        "bus": bus,
        "total": 12 * GIB,
        "free": int((12 - used) * GIB) - 20 * MIB,
    } | fields


@pytest.fixture(scope="module", params=LOADERS)
def libraries(request, tmp_path_factory):
    """A folder with a real loader, and a driver that has all the tables for which that asks."""
    loader, folder = LOADERS[request.param], tmp_path_factory.mktemp("level-zero")
    if not loader.exists():
        pytest.skip("`make test-library` fetches the newer loader")
    sources = [ROOT / "tests/sim/level_zero.c", ROOT / "tests/sim/scenario.c"]
    names = set(re.findall(r"ze\w?Get\w+ProcAddrTable", loader.read_text("latin-1")))
    aliases = [
        f"-Wl,--defsym={name}=empty_table" for name in names if f"({name}," not in sources[0].read_text()
    ]
    subprocess.run(
        ["gcc", "-shared", "-fPIC", "-Wl,-Bsymbolic", *sources, *aliases, "-o", folder / "driver.so"],
        check=True,
    )
    for library in [*loader.parent.glob("libze_*.so.1"), *loader.parent.glob("libstdc++.so.6")]:
        (folder / library.name).symlink_to(library)
    return folder


@pytest.fixture
def plant(sim, libraries):
    sim.env["LD_LIBRARY_PATH"] += f":{libraries}"
    sim.env["ZE_ENABLE_ALT_DRIVERS"] = str(libraries / "driver.so")

    def plant(*xpus, nvidia=(), **driver):
        sim.set(nvidia, **driver)
        with sim.scenario.open("a") as scenario:
            scenario.writelines(line("xpu", one) for one in xpus)
        sim.write_system(
            {
                f"sys/bus/pci/drivers/xe/0000:{one['bus']:02x}:{'00' if one['bus'] else '02'}.0": ""
                for one in xpus
            }
        )

    return plant


def mask_of_job(sim, *request, **options):
    return sim.out(
        "run", *request, "sh", "-c", 'echo "$ZE_AFFINITY_MASK/${CUDA_VISIBLE_DEVICES-unset}"', **options
    )


def test_the_readings(sim, plant):
    plant(
        arc(3, 4, temperature=61, pid=77, pid_memory=4 * GIB),
        arc(7, free=12 * GIB),
        arc(9, reset=1),
        arc(10, health=3),
    )
    busy, secretive, wedged, failing = sim.json("snapshot")["devices"]
    expected = {
        "vendor": "intel",
        "name": "Intel(R) Arc(TM) B580",
        "pci_bus_id": "00000000:03:00.0",
        "temperature": 61,
        "device": "xpu:0",
    }
    assert {key: busy[key] for key in expected} == expected
    assert (busy["memory"]["total"], busy["memory"]["used"]) == (12 * GIB, 4 * GIB + 20 * MIB)
    assert [(one["pid"], one["memory"]) for one in busy["processes"]] == [(77, 4 * GIB)]
    assert (secretive["memory"]["total"], secretive["memory"]["free"]) == (12 * GIB, None)
    assert "reset" in wedged["problems"][0]
    assert "memory is failing" in failing["problems"][0]
    assert sim.out("pick", "--from", "-", "--format", "device", input=sim.out("snapshot")) == "xpu:0"


@pytest.mark.parametrize(("mask", "shown"), [("", [0, 1, 2]), ("2,0", [0, 2]), ("1,7", [1]), ("9999", [])])
def test_the_mask_filters_and_does_not_reorder(sim, plant, mask, shown):
    plant(arc(3), arc(4), arc(5))
    devices = sim.json("snapshot", env={"ZE_AFFINITY_MASK": mask})["devices"]
    assert [(one["index"], one["ordinal"]) for one in devices if one["visible"]] == [
        (index, at) for at, index in enumerate(shown)
    ]


def test_jobs_claim_them(sim, plant):
    plant(arc(3, 9), arc(4), arc(5, 0.5))
    assert mask_of_job(sim) == "1/unset"
    assert mask_of_job(sim, env={"ZE_AFFINITY_MASK": "0,2"}) == "2/unset"
    assert mask_of_job(sim, "-n", "0") == "9999/"
    sim.running(**user("bo"))
    assert mask_of_job(sim) == "2/unset"
    assert "sets ZE_AFFINITY_MASK" in sim.run("run", "env", "ZE_AFFINITY_MASK=1", "true", code=125).stderr


def test_each_tile_is_a_gpu(sim, plant):
    plant(arc(3, 9, tile=0, pid=77, pid_memory=9 * GIB), arc(3, 1, tile=1))
    first, second = sim.json("snapshot")["devices"]
    assert (first["memory"]["used"] // GIB, second["memory"]["used"] // GIB, first["processes"]) == (9, 1, [])
    assert first["uuid"] != second["uuid"]
    assert (
        "COMPOSITE joins them"
        in sim.run("pick", code=1, env={"ZE_FLAT_DEVICE_HIERARCHY": "COMPOSITE"}).stderr
    )


def test_beside_nvidia(sim, plant):
    plant(arc(3), nvidia=used(0))
    assert sim.reasons() == {1: "vendor"}
    assert mask_of_job(sim, "--vendor", "intel") == "0/"
    assert sim.evaluate("[gpudibs.auto_cuda(), gpudibs.resolve_device('xpu:0')]") == (["cuda:0", "xpu:0"], [])
    assert sim.evaluate("gpudibs.memory_pressure('xpu:0').memory_info.total_bytes")[0] == 12 * GIB


def test_a_processors_graphics(sim, plant):
    sim.write_system({"proc/meminfo": "MemTotal: 33554432 kB\nMemAvailable: 16777216 kB\n"})
    plant(arc(0, integrated=1))
    assert sim.json("snapshot")["devices"][0]["memory"]["free"] == 16 * GIB
    plant(arc(0, integrated=1), nvidia=[gpu()])
    sim.log.unlink()
    assert len(sim.json("snapshot")["devices"]) == 1
    assert "zeInit" not in dict(map(reversed, sim.calls()))


def test_the_driver_never_starts_in_the_caller(sim, plant):
    plant(arc(3, 9), arc(4))
    (device, pid), _ = sim.evaluate("[gpudibs.auto_cuda(), __import__('os').getpid()]")
    assert device == "xpu:1"
    assert pid not in {caller for caller, function in sim.calls() if function == "zeInit"}


@pytest.mark.parametrize(
    ("library", "integrated", "device"), [("xpu", 1, "xpu:0"), ("cpu", 0, "xpu:0"), ("cpu", 1, "cpu")]
)
def test_with_torch_imported(sim, plant, library, integrated, device):
    plant(arc(3, integrated=integrated))
    (sim.folder / "torch/lib").mkdir(parents=True)
    (sim.folder / "torch/__init__.py").touch()
    (sim.folder / f"torch/lib/libtorch_{library}.so").touch()
    chosen, warnings = sim.evaluate("__import__('torch') and gpudibs.auto_cuda()")
    assert (chosen, ["no XPU support" in one for one in warnings]) == (device, [True] * (library == "cpu"))


def test_a_driver_that_hangs_or_is_missing(sim, plant):
    plant(arc(3), delay={"zeInit": HANG})
    assert "may be hung" in sim.run("pick", code=3, env={"GPUDIBS_DRIVER_TIMEOUT": "1"}).stderr
    del sim.env["ZE_ENABLE_ALT_DRIVERS"]
    assert "an Intel GPU is on the PCI bus, but Level Zero finds no driver" in sim.run("pick", code=1).stderr
