"""auto_cuda, each time in a fresh interpreter."""

import json

import pytest
from simulator import GIB, HANG, MISMATCH, gpu, used, uuid

MIXED = [gpu(name="Tesla T4", speed=1, used=70 * GIB), gpu(speed=2)]


@pytest.fixture
def varied(sim):
    sim.set(
        [
            gpu(used=70 * GIB, utilization=99, power=600_000, temperature=80),
            gpu(used=10 * GIB, utilization=50, power=65_000, temperature=50),
            gpu(used=0, utilization=None, power=200_000, temperature=45),
            gpu(used=30 * GIB, utilization=0, power=100_000, temperature=25),
        ]
    )
    return sim


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", 2),
        ("'power'", 1),
        ("'temperature'", 3),
        ("'utilization', 4", [3, 1, 0, 2]),
        ("n=2", [2, 1]),
        ("exclude=[2]", 1),
        ("exclude={1, 2}", 3),
        ("thresholds={'power': 100}", 1),
        ("n=2, thresholds={'temperature': 45, 'utilization': 0}", [2, 3]),
        ("'temperature', thresholds={'memory_free': 60000}", 2),
        ("n=3, sort_fn=lambda d: d['mem'] * 0.7 + d['util'] * 0.3", [1, 3, 0]),
        ("n=4, sort_fn=lambda d: -int(d['utilization'])", [0, 1, 3, 2]),
        ("n=4, sort_fn=lambda d: (d['name'], -d['index'])", [3, 2, 1, 0]),
    ],
)
def test_choice(varied, arguments, expected):
    devices = [f"cuda:{n}" for n in expected] if isinstance(expected, list) else f"cuda:{expected}"
    assert varied.evaluate(f"gpudibs.auto_cuda({arguments})") == (devices, [])


def test_the_keys_that_sort_fn_gets(varied):
    seen, _ = varied.evaluate(
        "(seen := [], gpudibs.auto_cuda(sort_fn=lambda d: seen.append(d) or 0))[0]",
        env={"CUDA_VISIBLE_DEVICES": "3,1"},
    )
    assert next(one for one in seen if one["uuid"] == uuid(3)) == {
        "index": 0,
        "mem": 30720,
        "memory_usage": 30720,
        "memory_free": 50360,
        "memory_total": 81559,
        "util": 0,
        "utilization": 0,
        "power_draw": 100,
        "temperature": 25,
        "name": "NVIDIA H100 80GB HBM3",
        "uuid": uuid(3),
    }


def test_ordinals_are_relative_to_the_mask(sim):
    sim.set(used(0, 0, 0, 0, 9, 5))
    env = {"CUDA_VISIBLE_DEVICES": "4,5"}
    assert sim.evaluate("[gpudibs.auto_cuda(), gpudibs.auto_cuda(exclude=[1])]", env=env) == (
        ["cuda:1", "cuda:0"],
        [],
    )


def test_fewer_than_n(varied):
    devices, (warning,) = varied.evaluate("gpudibs.auto_cuda(n=3, exclude=[0, 3])")
    assert devices == ["cuda:2", "cuda:1"]
    assert warning.startswith("Only 2 of the 3")


@pytest.mark.parametrize(("n", "expected"), [(1, "cpu"), (2, ["cpu"])])
def test_nothing_suitable(varied, n, expected):
    value, (warning,) = varied.evaluate(f"gpudibs.auto_cuda(n={n}, thresholds={{'temperature': 1}})")
    assert value == expected
    assert warning.startswith("No suitable CUDA devices found")
    assert "above the limit of 1 °C (and 3 more alike)" in warning


def test_a_broken_driver_falls_back_and_is_named(sim):
    sim.set([gpu()], fail={"nvmlInit_v2": MISMATCH})
    value, (warning,) = sim.evaluate("gpudibs.auto_cuda()")
    assert value == "cpu"
    assert warning.startswith("No suitable CUDA devices found")
    assert "version mismatch" in warning
    assert "gpudibs.DriverError" in sim.python("gpudibs.auto_cuda(fallback=False)", code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ("'speed'", "ValueError", "memory, power, utilization, temperature"),
        ("n=0", "ValueError", "at least 1"),
        ("thresholds={'heat': 1}", "ValueError", "memory_free"),
        ("fallback=False, exclude=range(8)", "RuntimeError", "No suitable CUDA devices found"),
        ("sort_fn=lambda d: d['typo']", "KeyError", "typo"),
    ],
)
def test_errors(sim, arguments, error, words):
    assert (
        words
        in sim.python(f"try: gpudibs.auto_cuda({arguments})\nexcept {error} as error: print(error)").stdout
    )


def test_apple(sim):
    (sim.folder / "mac").write_text(
        json.dumps({"format": "gpudibs-snapshot", "version": 1, "devices": [{"vendor": "apple"}]})
    )
    calls = "[gpudibs.auto_cuda(), gpudibs.auto_cuda(n=2), gpudibs.is_mps_available()]"
    assert sim.evaluate(calls, env={"GPUDIBS_FROM": "mac"})[0] == ["mps", ["mps"], True]
    assert sim.evaluate("gpudibs.is_mps_available()")[0] is False


def test_the_mask_is_read_at_each_call(varied):
    script = """
        import ctypes, os
        assert gpudibs.auto_cuda() == "cuda:2"
        os.environ["CUDA_VISIBLE_DEVICES"] = "0,3"
        assert gpudibs.auto_cuda() == "cuda:1"
        ctypes.CDLL("libcuda.so.1").cuInit(0)
        os.environ["CUDA_VISIBLE_DEVICES"] = "3"
        gpudibs.auto_cuda()
    """
    assert "changed after this process initialised CUDA" in varied.python(script, code=1).stderr


@pytest.mark.parametrize("env", [{}, {"PATH": "/nowhere"}], ids=["spawned", "forked"])
def test_cuda_is_asked_in_a_child_and_once(sim, env):
    sim.set(MIXED)
    (pid, *devices), _ = sim.evaluate(
        "[__import__('os').getpid(), gpudibs.auto_cuda(), gpudibs.auto_cuda()]", env=env
    )
    assert devices == ["cuda:0", "cuda:0"]
    (asker,) = [caller for caller, function in sim.calls() if function == "cuInit"]
    assert asker != pid


def test_cuda_is_asked_in_place_if_the_caller_initialised_it(sim):
    sim.set(MIXED)
    sim.python("import ctypes; ctypes.CDLL('libcuda.so.1').cuInit(0); assert gpudibs.auto_cuda() == 'cuda:0'")
    assert len({caller for caller, _ in sim.calls()}) == 1


def test_the_callers_own_context_does_not_count(sim):
    sim.set([gpu(mode=3)])
    process = sim.start_python("input(); print(gpudibs.auto_cuda())")
    sim.allocate(0, process.pid, GIB)
    assert process.communicate("\n") == ("cuda:0\n", "")


def test_a_process_exits_while_a_driver_call_hangs(sim):
    sim.set([gpu(used=GIB), gpu(delay={"*": HANG})])
    script = (
        "import os; print({gpudibs.auto_cuda() for _ in range(5)}, len(os.listdir('/proc/self/task')) <= 3)"
    )
    assert sim.python(script, env={"GPUDIBS_DRIVER_TIMEOUT": "2"}).stdout == "{'cuda:0'} True\n"


def test_a_process_forks_after_a_pick(varied):
    script = """
        import os, sys
        gpudibs.auto_cuda()
        if os.fork() == 0:
            sys.exit(gpudibs.auto_cuda() != "cuda:2")
        print(os.wait()[1], gpudibs.auto_cuda())
    """
    assert varied.python(script).stdout == "0 cuda:2\n"


def test_a_wait_releases_the_gil_and_answers_ctrl_c(sim):
    sim.set([gpu()], delay={"nvmlInit_v2": HANG})
    script = """
        import os, signal, threading
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            gpudibs.auto_cuda()
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert sim.python(script, env={"GPUDIBS_DRIVER_TIMEOUT": "1h"}).stdout == "interrupted\n"


def test_a_driver_that_was_interrupted_is_not_hung(sim):
    sim.set([gpu()], delay={"nvmlInit_v2": 1_500_000})
    script = """
        import os, signal, threading
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            gpudibs.auto_cuda()
        except KeyboardInterrupt:
            print(gpudibs.auto_cuda())
    """
    assert sim.python(script).stdout == "cuda:0\n"
