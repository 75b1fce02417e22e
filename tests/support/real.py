"""What scripts/fetch-frameworks fetched. These tests run in its virtual environment."""

import os
import sys
import sysconfig
from pathlib import Path

import pytest
from simulator import ROOT

FETCHED = ROOT / "build/frameworks"
PACKAGES = Path(sysconfig.get_path("purelib"))
PIP_TOOLKIT = PACKAGES / "nvidia/cu13"
SYSTEM_TOOLKIT = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
NVCC = PIP_TOOLKIT / "bin/nvcc"
CUOBJDUMP = PIP_TOOLKIT / "bin/cuobjdump"
CPU_TORCH = FETCHED / "cpu-torch/bin/python"

needs_cpu_torch = pytest.mark.skipif(not CPU_TORCH.exists(), reason="a CPU-only torch needs micromamba")
TORCHES = [
    pytest.param(CPU_TORCH, marks=needs_cpu_torch, id="cpu"),
    pytest.param(Path(sys.executable), id="cuda"),
]


def wheel(name):
    return next((FETCHED / "wheels").glob(f"{name}-*.whl"))
