"""What `make wheels` left in dist/, and a simulated driver for the system that each wheel is for."""

import subprocess

import pytest
from simulator import ROOT

NEWEST_PYTHON = "3.14"


def call(*arguments, **options):
    result = subprocess.run(list(map(str, arguments)), text=True, capture_output=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def wheel_for(version, platform):
    tag = version.replace(".", "")
    is_stable = int(tag) >= 312
    found = list(
        ROOT.glob(f"dist/gpudibs-*-{'cp312-abi3' if is_stable else f'cp{tag}-cp{tag}'}-*{platform}.whl")
    )
    if not found and not is_stable:
        pytest.skip(f"PYTHONS left out the wheel for {version}")
    (wheel,) = found
    return wheel


def build_driver(compiler, nvml, cuda, *flags):
    (headers,) = ROOT.glob("build/venv/lib/python*/site-packages/nvidia/cu13/include")
    sim = ROOT / "tests/sim"
    for library, sources in ((nvml, sim.glob("nvml*.c")), (cuda, [sim / "cuda.c"])):
        call(compiler, "-shared", "-w", f"-I{headers}", *flags, *sources, sim / "scenario.c", "-o", library)
