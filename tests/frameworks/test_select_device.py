"""The real frameworks. The simulated driver gives the machine a GPU that none of them can use."""

import sys

import pytest
from real import CPU_TORCH, needs_cpu_torch
from simulator import GIB, gpu

PLACE = {
    "torch": "import torch; assert torch.ones(2, device=device).device == torch.device('cpu')",
    "jax": "import jax; assert jax.device_put(jax.numpy.ones(2), device).device == jax.devices('cpu')[0]",
    "tensorflow": "import tensorflow as tf\nwith tf.device(device): assert tf.ones(2).device.endswith('CPU:0')",
    "onnxruntime": "assert device == ['CPUExecutionProvider']",
}


@pytest.mark.parametrize(
    ("python", "framework", "why"),
    [
        pytest.param(CPU_TORCH, "torch", "has no CUDA support", marks=needs_cpu_torch),
        (sys.executable, "torch", "can't start CUDA"),
        (sys.executable, "jax", "has no CUDA support"),
        (sys.executable, "tensorflow", "has no CUDA support"),
        (sys.executable, "onnxruntime", "has no CUDA support"),
    ],
)
def test_a_tensor_goes_on_the_result(sim, python, framework, why):
    script = f"""
import gpudibs, sys
select = gpudibs.select_device
assert "{framework}" not in sys.modules
device = select("{framework}")
assert device == select("{framework}", gpudibs.DevicePolicy(False, None))
{PLACE[framework]}
"""
    warnings = [
        line
        for line in sim.execute([python, "-c", script]).stderr.splitlines()
        if "using the cpu" in line.lower()
    ]
    assert len(warnings) == 1
    assert warnings[0].startswith("<string>:5: FrameworkWarning: ")
    assert why in warnings[0]


def test_the_real_torch_has_no_kernels_for_a_v100(sim):
    sim.set([gpu(major=7, total=32 * GIB), gpu(major=8, minor=6, total=12 * GIB)])
    sim.env["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"
    assert sim.evaluate("[gpudibs.auto_cuda(), __import__('torch') and gpudibs.auto_cuda()]") == (
        ["cuda:0", "cuda:1"],
        [],
    )
    _, (warning,) = sim.evaluate("str(gpudibs.select_device('torch'))")
    assert "this machine has cuda:1" in warning
