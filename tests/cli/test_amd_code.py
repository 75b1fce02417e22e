"""`check` on AMD's code bundles, made by hand. tests/library has those of LLVM's own tools."""

import struct
import zlib

import pytest
from binaries import CUBIN, fatbin, image, library, verdicts
from simulator import ROOT


def bundle(*targets):
    ids = [b"host-x86_64-unknown-linux", *(f"hipv4-amdgcn-amd-amdhsa--{one}".encode() for one in targets)]
    size = 32 + sum(24 + len(one) for one in ids)
    table = b"".join(struct.pack("<QQQ", size, 4, len(one)) + one for one in ids)
    return b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(ids)) + table + b"code"


def packed(plain, version):
    body = zlib.compress(plain)
    sizes = {
        1: ("I", len(plain)),
        2: ("II", 24 + len(body), len(plain)),
        3: ("QQ", 32 + len(body), len(plain)),
    }[version]
    return b"CCOB" + struct.pack(f"<HH{sizes[0]}Q", version, 0, *sizes[1:], 0) + body


def hip_library(sim, *bundles):
    return library(sim, "libops.so", *(one + bytes(100) for one in bundles), section=".hip_fatbin")


@pytest.mark.parametrize(
    ("targets", "gpu", "verdict"),
    [
        ("gfx90a gfx942", "gfx942", "native"),
        ("gfx1100", "gfx1101", "wont-run"),
        ("gfx90a", "gfx90a:xnack+", "native"),
        ("gfx90a:xnack+", "gfx90a:xnack-", "wont-run"),
        ("gfx90a:xnack+", "gfx90a", "unknown"),
        ("gfx90a:xnack+ gfx90a:xnack-", "gfx90a", "native"),
        ("gfx11-generic", "gfx1151", "native"),
        ("gfx11-generic", "gfx1153", "unknown"),
        ("gfx9-generic", "gfx90a", "wont-run"),
        ("gfx10-1-generic", "gfx1030", "wont-run"),
        ("amdgcnspirv", "gfx1201", "jit"),
        ("gfx942", "9.0", "wont-run"),
    ],
)
def test_which_target_suits_which_gpu(sim, targets, gpu, verdict):
    assert verdicts(sim, hip_library(sim, bundle(*targets.split())), "--gpu", gpu) == [verdict]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_compressed_bundles(sim, version):
    path = hip_library(sim, packed(bundle("gfx942"), version), packed(bundle("gfx90a", "gfx942"), version))
    assert verdicts(sim, path, "--gpu", "gfx942,gfx90a,gfx908") == ["native", "partial", "wont-run"]


def test_bad_input(sim):
    assert (
        "cut off or corrupt"
        in sim.run(
            "check", library(sim, "cut.so", bundle("gfx942")[:-9], section=".hip_fatbin"), code=2
        ).stderr
    )
    assert verdicts(sim, hip_library(sim, b"CCOB\x09" + bytes(40)), "--gpu", "gfx942") == ["unknown"]
    assert "not an AMD target" in sim.run("check", "libops.so", "--gpu", "gfx9", code=2).stderr


def test_on_a_machine_with_amds_gpus(sim):
    sim.set([])
    sim.plant(ROOT / "tests/data/amd/mi300.txt")
    path = hip_library(sim, bundle("gfx90a"))
    assert "AMD code for gfx90a" in sim.out("check", path, code=1)
    assert set(sim.reasons("--for", path).values()) == {"binary"}
    assert set(verdicts(sim, path, env={"HSA_OVERRIDE_GFX_VERSION": "9.0.10"})) == {"native"}
    assert set(verdicts(sim, library(sim, "libcuda_ops.so", fatbin(image(CUBIN, 80))))) == {"wont-run"}
