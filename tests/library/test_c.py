"""The C interface, as it is installed, from C and from .NET."""

import shutil

import pytest
from simulator import ROOT, used

DOTNET = ROOT / "build/dotnet/lib/dotnet/dotnet"


def compiled(sim, source):
    flags = sim.execute(["pkg-config", "--cflags", "--libs", "gpudibs"]).stdout.split()
    sim.execute(
        ["cc", "-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", source, *flags, "-o", "program"]
    )
    return sim.folder / "program"


def test_every_call(sim, installed):
    sim.set(used(9, 0, 5))
    program = compiled(sim, ROOT / "tests/library/interface.c")
    assert f"gpudibs {sim.execute([program]).stdout}" == sim.run("--version").stdout


def test_the_example(sim, installed):
    program = compiled(sim, ROOT / "examples/c/claim.c")
    sim.set(used(70, 40))
    assert sim.execute([program]).stdout == "cudaSetDevice(1): NVIDIA H100 80GB HBM3, 49% free\n"
    sim.set([])
    assert "no GPU" in sim.execute([program], code=1).stderr


def test_only_the_interface_is_exported(sim, installed):
    symbols = sim.execute(
        ["nm", "-D", "--defined-only", "-j", *installed.glob("*/libgpudibs_c.so.1")]
    ).stdout.split()
    header = (installed / "include/gpudibs.h").read_text()
    assert len(symbols) == header.count("\nGPUDIBS_API ")
    assert [symbol for symbol in symbols if f" {symbol}(" not in header] == []


def test_a_cmake_project_in_c(sim, installed):
    lists = f"""
        cmake_minimum_required(VERSION 3.22)
        project(claim C)
        find_package(gpudibs REQUIRED)
        add_executable(claim {ROOT}/examples/c/claim.c)
        target_link_libraries(claim PRIVATE gpudibs::c)
    """
    (sim.folder / "CMakeLists.txt").write_text(lists)
    sim.execute(["sh", "-c", f"cmake . -DCMAKE_PREFIX_PATH={installed} && make && ./claim"])


@pytest.mark.skipif(not DOTNET.exists(), reason=".NET needs micromamba")
def test_dotnet(sim, installed):
    folder = shutil.copytree(ROOT / "examples/csharp", sim.folder / "csharp")
    (folder / "nuget.config").write_text(
        "<configuration><packageSources><clear/></packageSources></configuration>"
    )
    quiet = (
        "CLI_TELEMETRY_OPTOUT",
        "CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE",
        "NOLOGO",
        "SYSTEM_GLOBALIZATION_INVARIANT",
    )
    sim.env |= {f"DOTNET_{name}": "1" for name in quiet} | {"DOTNET_GENERATE_ASPNET_CERTIFICATE": "false"}
    sim.execute([DOTNET, "build", "--disable-build-servers", "--output", "out"], cwd=folder, timeout=280)
    sim.set(used(1, 70))
    snapshot, advice = sim.execute([DOTNET, folder / "out/Pressure.dll", "cuda:1"]).stdout.splitlines()
    assert snapshot + " CC=sm_90" == sim.evaluate("str(gpudibs.memory_pressure(1))")[0]
    assert advice == "shedding load on NVIDIA H100 80GB HBM3"
    assert "sees 2 GPUs" in sim.execute([DOTNET, folder / "out/Pressure.dll", "cuda:5"], code=1).stderr
