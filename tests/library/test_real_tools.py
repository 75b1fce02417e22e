"""Against the real Open MPI, and against LLVM's own reading of AMD's code."""

import re
import sys
from pathlib import Path

import pytest
from binaries import library, verdicts
from simulator import python_script, used

BUNDLER = "clang-offload-bundler-19"


@pytest.mark.parametrize("gpus", [8, 4])
def test_eight_ranks_under_mpirun(sim, gpus):
    sim.set(used(*[0] * gpus))
    mpirun = [
        "mpirun.openmpi",
        "--allow-run-as-root",
        "--oversubscribe",
        "--mca",
        "oob_tcp_if_include",
        "lo",
        "--mca",
        "plm",
        "isolated",
        "-n",
        "8",
    ]
    rank = python_script("import os; os.write(1, f'{gpudibs.auto_cuda()} '.encode())")
    devices = sim.execute([*mpirun, sys.executable, "-c", rank]).stdout.split()
    assert sorted(devices) == sorted(f"cuda:{n % gpus}" for n in range(8))


def our_targets(sim, path):
    (file,) = sim.json("check", path, "--gpu", "gfx900", code=None)["targets"][0]["files"]
    return file["amd_targets"]


def llvms_targets(sim, bundle):
    return sorted(
        re.findall("--(gfx.*)", sim.execute([BUNDLER, "--list", "--type=bc", f"--input={bundle}"]).stdout)
    )


def test_rocrands_targets(sim):
    path = next(Path("/usr/lib").glob("*/librocrand.so.1"))
    sim.execute(["objcopy", "--output-target=binary", "--only-section=.hip_fatbin", path, "section"])
    assert our_targets(sim, path) == llvms_targets(sim, "section") != []
    assert verdicts(sim, path, "--gpu", "gfx90a,gfx1030,gfx1100") == ["native", "native", "wont-run"]


def test_a_bundle_that_llvm_compressed(sim):
    (sim.folder / "code").write_bytes(bytes(range(256)) * 4096)
    targets = (
        "host-x86_64-unknown-linux-gnu,hip-amdgcn-amd-amdhsa--gfx942:xnack-,hip-amdgcn-amd-amdhsa--gfx1100"
    )
    sim.execute(
        [BUNDLER, "--compress", "--type=bc", f"--targets={targets}", *["--input=code"] * 3, "--output=bundle"]
    )
    bundle = (sim.folder / "bundle").read_bytes()
    assert bundle.startswith(b"CCOB")
    path = library(sim, "libops.so", bundle, section=".hip_fatbin")
    assert our_targets(sim, path) == llvms_targets(sim, "bundle") == ["gfx1100", "gfx942:xnack-"]
