"""The real frameworks. The simulated driver gives the machine a GPU that none of them can use."""

import sys

import pytest
from real import CPU_TORCH, needs_cpu_torch

PLACE = {
    "torch": "import torch; assert torch.ones(2, device=device).device == torch.device('cpu')",
    "jax": "import jax; assert jax.device_put(jax.numpy.ones(2), device).device == jax.devices('cpu')[0]",
    "tensorflow": "import tensorflow as tf\nwith tf.device(device): assert tf.ones(2).device.endswith('CPU:0')",
}


@pytest.mark.parametrize(
    ("python", "framework", "why"),
    [
        pytest.param(CPU_TORCH, "torch", "CPU-only build", marks=needs_cpu_torch),
        (sys.executable, "torch", "can't start CUDA"),
        (sys.executable, "jax", "CPU-only build"),
        (sys.executable, "tensorflow", "CPU-only build"),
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
        line for line in sim.execute([python, "-c", script]).stderr.splitlines() if "Using the CPU" in line
    ]
    assert len(warnings) == 1
    assert warnings[0].startswith("<string>:5: UserWarning: Using the CPU: this machine has cuda:0")
    assert why in warnings[0]
