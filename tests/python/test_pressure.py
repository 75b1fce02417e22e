import json

import pytest
from simulator import GIB, H100, HANG, USABLE, gpu, used, uuid


def test_a_snapshot_is_a_value(sim):
    sim.python("""
        import pickle, pytest
        from gpudibs import DeviceProperties, MemoryInfo, MemoryPressureSnapshot
        def of(free, total):
            return MemoryPressureSnapshot(0, MemoryInfo(free, total), DeviceProperties(name="A10", major=8, minor=6))
        it = of(1024, 4096)
        assert str(it) == "Device=0 Free=1024 Total=4096 FreeRatio=0.250 CC=sm_86"
        assert (it.free_ratio, it.used_ratio, it.memory_info.used_bytes) == (0.25, 0.75, 3072)
        assert it.is_below_free_ratio(0.26) and not it.is_below_free_ratio(0.25)
        assert [(one.free_ratio, one.used_ratio) for one in (of(5, 0), of(9, 4))] == [(0, 0), (1, 0)]
        assert pickle.loads(pickle.dumps(it)) == it != of(1, 4096)
        for bad in (-0.1, 1.1, float("nan")):
            pytest.raises(ValueError, it.is_below_free_ratio, bad)
        pytest.raises(AttributeError, setattr, it, "device_ordinal", 1)
    """)


def test_capture_follows_the_mask_and_the_memory(sim):
    sim.set([gpu(), gpu(used=GIB, cores=16896, clock=1980, memory_clock=2619, bus_width=5120)])
    script = """
        import json, os
        print(json.dumps(gpudibs.memory_pressure(), default=vars)); input()
        print(gpudibs.memory_pressure().memory_info.free_bytes); input()
        os.environ["CUDA_VISIBLE_DEVICES"] = "0"
        print(gpudibs.memory_pressure().device_properties.uuid)
    """
    process = sim.start_python(script, env={"CUDA_VISIBLE_DEVICES": "1"})
    first = json.loads(process.stdout.readline())
    assert first["memory_info"] == {"free_bytes": USABLE - GIB, "total_bytes": H100["total"]}
    assert list(first["device_properties"].values())[1:10] == [
        9,
        0,
        H100["total"],
        132,
        1980,
        2619,
        5120,
        False,
        uuid(1),
    ]
    sim.allocate(1, process.pid, 9 * GIB)
    sim.log.unlink()
    print(file=process.stdin, flush=True)
    assert int(process.stdout.readline()) == USABLE - 10 * GIB
    assert [function for _, function in sim.calls()].count("nvmlDeviceGetHandleByIndex_v2") == 1
    assert process.communicate("\n")[0] == uuid(0) + "\n"
    assert "cuInit" not in dict(map(reversed, sim.calls()))


@pytest.mark.parametrize(
    ("ordinal", "words"), [(2, "sees 2 GPUs"), (-1, "no GPU with ordinal -1"), (1, "is unknown")]
)
def test_capture_raises(sim, ordinal, words):
    sim.set([gpu(), gpu(total=None)])
    assert words in sim.python(f"gpudibs.memory_pressure({ordinal})", code=1).stderr


def test_capture_does_not_hang_with_the_gpu(sim):
    process = sim.start_python(
        "print(gpudibs.memory_pressure()); input(); gpudibs.memory_pressure()",
        env={"GPUDIBS_DRIVER_TIMEOUT": "3"},
    )
    process.stdout.readline()
    sim.set([gpu(delay={"*": HANG}), *[gpu()] * 7])
    assert "hung" in process.communicate("\n")[1]


def test_the_health_probe(sim):
    sim.set(used(0, 0))
    hog = sim.spawn(["cat"])
    sim.allocate(1, hog.pid, 75 * GIB)
    assert len(sim.out("pressure").splitlines()) == 2
    sim.run("pressure", "--below", "0.01")
    assert f"75.0 GiB  pid {hog.pid}" in sim.out("pressure", "--below", "10%", code=1)
    assert [one["under_pressure"] for one in sim.json("pressure", "--below", "0.1", code=1)["devices"]] == [
        False,
        True,
    ]
    assert "from 0 to 1" in sim.run("pressure", "--below", "10", code=2).stderr
    sim.set([gpu(total=None)])
    assert "unknown" in sim.out("pressure", "--below", "0.1", code=1)


def test_watching(sim):
    sim.set(used(79))
    lines = sim.start("pressure", "--watch", "--json", "--interval", "10ms").stdout
    assert json.loads(lines.readline())["time"] < json.loads(lines.readline())["time"]
    assert " ███" in sim.on_terminal(
        "pressure", "--watch", "--interval", "10ms", stop_at=lambda drawn: "████" in drawn
    )


def test_a_repeated_call_is_one_fresh_reading(sim):
    script = """
        import sys
        for _ in sys.stdin:
            print(max(gpudibs.memory_pressure(1).memory_info.free_bytes for _ in range(100)))
    """
    process = sim.start_python(script, env={"GPUDIBS_DRIVER_TIMEOUT": "3"})

    def free():
        print(file=process.stdin, flush=True)
        return process.stdout.readline()

    assert int(free()) == USABLE
    sim.allocate(1, process.pid, GIB)
    sim.log.unlink()
    assert int(free()) == USABLE - GIB
    calls = [function for _, function in sim.calls()]
    assert calls.count("nvmlDeviceGetMemoryInfo_v2") == 100
    assert calls.count("nvmlDeviceGetHandleByIndex_v2") < 50  # the GPU is examined once a second
    sim.set([gpu(), gpu(delay={"*": HANG})])
    assert free() == ""
    assert "hung" in process.stderr.read()


def test_a_process_knows_its_own_part(sim):
    sim.set(used(0, 0))
    script = """
        import ctypes, subprocess, sys
        ctypes.CDLL("libcuda.so.1")
        print(vars(gpudibs.own_memory()))
        claim = gpudibs.claim(only=1, mem="10G")
        worker = subprocess.Popen([sys.executable, "-c", "import ctypes, os, signal; ctypes.CDLL('libcuda.so.1'); print(os.getpid(), flush=True); signal.pause()"])
        input()
        print(vars(gpudibs.own_memory(claim.device)))
    """
    process = sim.start_python(script)
    assert process.stdout.readline() == "{'used_bytes': 0, 'share_bytes': None, 'left_bytes': None}\n"
    sim.allocate(1, int(process.stdout.readline()), GIB)
    sim.allocate(1, process.pid, 2 * GIB)
    print(file=process.stdin, flush=True)
    expected = {"used_bytes": 2 * GIB, "share_bytes": 10 * GIB, "left_bytes": 7 * GIB}
    assert process.stdout.readline() == f"{expected}\n"
