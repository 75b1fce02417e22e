"""Choosing a GPU that the code can run on, and what the calls take and warn of."""

import pytest
from binaries import CUBIN, fatbin, image, library
from simulator import GIB, MISMATCH, gpu, used

V100_AND_3060 = [gpu(major=7, total=32 * GIB), gpu(major=8, minor=6, total=12 * GIB)]


def install(sim, name, binary=None):
    """A package whose library has kernels for 8.0 and later."""
    library(sim, f"site/{name}/lib/{binary or 'libtorch_cpu.so'}", *[fatbin(image(CUBIN, 80))] * bool(binary))
    (sim.folder / "site" / name / "__init__.py").touch()
    sim.env["PYTHONPATH"] += f":{sim.folder}/site"
    sim.env["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"


def classes(sim, call, **options):
    """A call's value, and the classes of its warnings, each of which must be one line."""
    script = f"""
        import warnings
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            print({call}, *(one.category.__name__ for one in caught))
        assert all(issubclass(one.category, gpudibs.DeviceWarning) and "\\n" not in str(one.message) for one in caught)
    """
    return sim.python(script, **options).stdout.split()


@pytest.mark.parametrize("call", ["gpudibs.auto_cuda", "gpudibs.resolve_device"])
def test_a_gpu_that_the_framework_has_kernels_for(sim, call):
    sim.set(V100_AND_3060)
    install(sim, "torch", "libtorch_cuda.so")
    imported, only_v100 = f"__import__('torch') and {call}()", {"env": {"CUDA_VISIBLE_DEVICES": "0"}}
    assert classes(sim, f"{call}()") == ["cuda:0"]
    assert classes(sim, f"{call}(for_='torch')") == classes(sim, imported) == ["cuda:1"]
    assert classes(sim, imported, **only_v100) == ["cuda:0", "FrameworkWarning"]
    assert classes(sim, f"{call}(for_=__import__('torch'))", **only_v100) == ["cpu", "FrameworkWarning"]


def test_a_cpu_only_torch(sim):
    install(sim, "torch")
    device, (warning,) = sim.evaluate("__import__('torch') and gpudibs.auto_cuda()")
    assert (device, "has no CUDA support" in warning) == ("cuda:0", True)
    assert classes(sim, "gpudibs.resolve_device(for_='torch'), gpudibs.resolve_device()") == [
        "cpu",
        "cuda:0",
        "FrameworkWarning",
    ]
    install(sim, "cupy", "core.so")
    assert len(classes(sim, "__import__('torch') and __import__('cupy') and gpudibs.auto_cuda()")) == 1


def test_the_one_choice_stays_unless_the_code_cannot_run_there(sim):
    sim.set(V100_AND_3060)
    install(sim, "torch", "libtorch_cuda.so")
    calls = "gpudibs.resolve_device(), gpudibs.resolve_device(for_='torch'), gpudibs.resolve_device()"
    assert classes(sim, calls) == ["cuda:0", "cuda:1", "cuda:0"]
    assert classes(sim, "gpudibs.resolve_device(for_='torch'), gpudibs.resolve_device()") == ["cuda:1"] * 2
    assert classes(sim, "gpudibs.resolve_device('cuda:0', for_='torch')") == ["cuda:1", "DeviceWarning"]
    claimed = "(held := gpudibs.claim(only=0)) and gpudibs.resolve_device(for_='torch')"
    assert classes(sim, claimed) == ["cpu", "FrameworkWarning"]


def test_the_classes_of_warnings(sim):
    assert classes(sim, "gpudibs.auto_cuda()", env={"CUDA_VISIBLE_DEVICES": ""}) == ["cpu", "NoDeviceWarning"]
    assert classes(sim, "gpudibs.auto_cuda(thresholds={'temperature': 1})") == ["cpu", "NoDeviceWarning"]
    sim.set([gpu()], fail={"nvmlInit_v2": MISMATCH})
    assert classes(sim, "gpudibs.auto_cuda(), gpudibs.resolve_device()") == [
        "cpu",
        "cpu",
        *["DriverWarning"] * 2,
    ]


def test_each_call_takes_what_the_others_return(sim):
    sim.set(used(9, 1, 5))
    sim.write_system({"proc/meminfo": "MemTotal: 4 kB\nMemAvailable: 1 kB\n"})
    script = """
        best = gpudibs.auto_cuda()
        assert best == "cuda:0" and gpudibs.memory_pressure("cuda:1").device_ordinal == 1
        assert gpudibs.memory_pressure("cpu").free_ratio == 0.25
        assert gpudibs.auto_cuda(exclude=[best, "cpu"]) == gpudibs.resolve_device("cuda:1") == "cuda:1"
        assert [one.index for one in gpudibs.pick(count="all", exclude=[best, "cpu"]).picked] == [2]
        assert gpudibs.claim(only=best, mem="1G").decision.picked[0].index == 1
        with gpudibs.device_policy("cpu"):
            assert gpudibs.auto_cuda() == "cpu"
        gpudibs.set_device_policy("cuda:1")
        assert gpudibs.get_device_policy() == gpudibs.DevicePolicy(True, 1)
        assert gpudibs.auto_cuda() == "cuda:1"
    """
    sim.python(script, env={"CUDA_VISIBLE_DEVICES": "1,2"})


def test_a_named_gpu_is_looked_up_once(sim):
    sim.python(
        "assert {gpudibs.resolve_device() for _ in range(5)} == {'cuda:1'}", env={"GPUDIBS_DEVICE": "cuda:1"}
    )
    assert [function for _, function in sim.calls()].count("nvmlDeviceGetCount_v2") == 1


def test_the_cpu_by_request(sim):
    env = {"GPUDIBS_DEVICE": "cpu"}
    assert sim.evaluate("[gpudibs.auto_cuda(), gpudibs.auto_cuda(n=2)]", env=env) == (["cpu", ["cpu"]], [])
    assert sim.calls() == []
    assert sim.evaluate("gpudibs.auto_cuda(fallback=False)", env=env) == ("cuda:0", [])


def test_cupy_gets_its_own_device(sim):
    """A stand-in, since the real cupy can't start on the simulated driver."""
    (sim.folder / "cupy.py").write_text(
        "from types import SimpleNamespace as Of\ncuda = Of(Device=lambda n: f'Device {n}', runtime=Of(getDeviceCount=lambda: 8))"
    )
    calls = "[gpudibs.select_device('cupy', 'cuda:3'), gpudibs.select_device('cupy', 'cpu')]"
    assert sim.evaluate(calls) == (["Device 3", None], [])


TORCH_2_2 = """
import contextlib, functools, os, sys, types
cuda = sys.modules["torch.cuda"] = types.SimpleNamespace(current=0, contexts=[], is_initialized=lambda: False)
cuda.device_count = functools.lru_cache(lambda: len(os.environ.get("CUDA_VISIBLE_DEVICES", "0,1,2,3").split(",")))

@contextlib.contextmanager
def device(ordinal):
    before = cuda.current
    yield
    cuda.current = before

def cap(fraction, ordinal):
    cuda.current = ordinal
    cuda.contexts.append(ordinal)

cuda.device, cuda.set_per_process_memory_fraction = device, cap
"""


@pytest.mark.parametrize(
    ("env", "touched"), [({}, [0, 1]), ({"LOCAL_RANK": "1", "LOCAL_WORLD_SIZE": "2"}, [1])]
)
def test_what_torch_2_2_remembers(sim, env, touched):
    (sim.folder / "torch.py").write_text(TORCH_2_2)
    script = f"""
        import torch
        assert torch.cuda.device_count() == 4
        gpudibs.pin(count=2, mem="1G")
        gpudibs.cap_memory("torch")
        assert (torch.cuda.device_count(), torch.cuda.current, torch.cuda.contexts) == (2, 0, {touched})
    """
    sim.python(script, env=env)


def test_pin_after_hip_has_started(sim):
    sim.write_system({"dev/kfd": ""})
    script = f"driver = open('{sim.sysroot}/dev/kfd'); gpudibs.pin()"
    assert "has already started" in sim.python(script, code=1).stderr
