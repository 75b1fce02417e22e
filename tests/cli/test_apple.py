"""The Apple probe, on simulated frameworks."""

import pytest
from simulator import BUILD, GIB, HANG


@pytest.fixture
def mac(sim):
    frameworks = [
        f"System/Library/Frameworks/{name}.framework/{name}" for name in ("Metal", "IOKit", "CoreFoundation")
    ]
    for path in (sim.sysroot / name for name in [*frameworks, "usr/lib/libobjc.A.dylib"]):
        path.parent.mkdir(parents=True)
        path.symlink_to(BUILD / "sim/libapple.so.1")
    sim.remove_driver()
    sim.set([{"name": "Apple M4 Pro", "total": 36 * GIB, "used": 6 * GIB, "utilization": 40}])
    return sim


def test_the_readings(mac):
    (device,) = mac.json("snapshot")["devices"]
    assert [device[key] for key in ("vendor", "name", "utilization")] == ["apple", "Apple M4 Pro", 40]
    assert (device["memory"]["free"], device["memory"]["unified"]) == (30 * GIB, True)
    mac.set([{"name": "Apple M9", "total": 36 * GIB}])
    assert mac.json("snapshot")["devices"][0]["memory"]["free"] is None
    assert mac.out("pick", "--format", "device") == "mps"


def test_metal_is_not_asked_again_while_it_hangs(mac):
    mac.set([{"name": "Apple M4 Pro"}], delay={"MTLCopyAllDevices": HANG})
    devices, warnings = mac.evaluate(
        "[gpudibs.auto_cuda() for _ in range(3)]", env={"GPUDIBS_DRIVER_TIMEOUT": "2"}
    )
    assert devices == ["cpu"] * 3
    assert ["Metal did not answer" in warning for warning in warnings] == [True] * 3
    assert len(mac.calls()) == 1


def test_claims(mac):
    mac.running()
    mac.run("run", "--no-wait", "true", code=124)


def test_from_python(mac):
    answers = "[gpudibs.auto_cuda(), gpudibs.resolve_device(), gpudibs.Features().is_enabled('METAL')]"
    assert mac.evaluate(answers) == (["mps", "mps", True], [])
    mac.set([])
    device, (warning,) = mac.evaluate("gpudibs.auto_cuda()")
    assert (device, warning.startswith("No suitable")) == ("cpu", True)
    assert "NoDeviceError" in mac.python("gpudibs.auto_cuda(fallback=False)", code=1).stderr


def test_no_more_is_free_than_the_host_has_left(mac):
    for available, free in (10, 10), (40, 30):
        mac.write_system({"proc/meminfo": f"MemAvailable: {available * GIB // 1024} kB\n"})
        assert mac.json("snapshot")["devices"][0]["memory"]["free"] == free * GIB
