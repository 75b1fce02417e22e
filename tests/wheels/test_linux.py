"""The manylinux wheels, as a user gets them."""

import json
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import build_wheels
import pytest
from simulator import BUILD, ROOT, used
from wheelhouse import NEWEST_PYTHON, build_driver, call, wheel_for

TOOLS = Path(sys.executable).parent
MACHINES = ("x86_64", "aarch64")
CLAIMING = """
import gpudibs
with gpudibs.claim() as claim:
    print(claim.device, gpudibs.auto_cuda())
"""


def install(version, folder):
    """Into a new environment, with no compiler on PATH and no index."""
    call(build_wheels.python(version) / "bin/python", "-m", "venv", folder)
    call(folder / "bin/pip", "install", "--no-index", wheel_for(version, "x86_64"), env={"PATH": ""})
    return folder


def unpack(wheel, folder):
    """Returns the Python package's folder, and the wheel's only copy of the command."""
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    (command,) = (path for path in folder.rglob("gpudibs") if path.is_file() and is_elf(path))
    assert command.match("*.data/scripts/gpudibs")
    command.chmod(0o755)
    return folder / "gpudibs", command


def is_elf(path):
    return path.read_bytes().startswith(b"\x7fELF")


def sysroot(machine):
    return build_wheels.compiler(machine).parents[1] / f"{machine}-conda-linux-gnu/sysroot"


def old_driver(machine, folder):
    compiler = str(build_wheels.compiler(machine)).removesuffix("g++") + "gcc"
    build_driver(
        compiler, folder / "libnvidia-ml.so.1", folder / "libcuda.so.1", "-fPIC", "-fvisibility=hidden"
    )
    return folder


def build_examples(package, folder, *options):
    call("cmake", "-S", ROOT / "examples/cpp", "-B", folder, f"-DCMAKE_PREFIX_PATH={package}", *options)
    call("cmake", "--build", folder, "--target", "pick", "claim")


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("version", build_wheels.PYTHONS)
def test_a_wheel_needs_only_an_old_glibc(version, machine, tmp_path):
    wheel = wheel_for(version, machine)
    said = " ".join(call(TOOLS / "auditwheel", "show", wheel).split())
    assert f'consistent with the following platform tag: "manylinux_2_17_{machine}"' in said
    package, command = unpack(wheel, tmp_path)
    for binary in (command, package / "lib/libgpudibs_c.so", *package.glob("_core*.so")):
        assert not re.search(r"RPATH|RUNPATH|libstdc\+\+", call("readelf", "--dynamic", binary))
    assert list(tmp_path.glob("*.data/data/share/man/man1/gpudibs.1"))


@pytest.mark.parametrize("machine", MACHINES)
def test_the_newest_wheel_keeps_to_the_stable_abi(machine):
    report = json.loads(call(TOOLS / "abi3audit", "--strict", "--report", wheel_for("3.12", machine)))
    (spec,) = report["specs"].values()
    (extension,) = (one for one in spec["wheel"] if one["name"].startswith("_core"))
    assert extension["result"]["is_abi3_baseline_compatible"]
    assert extension["result"]["non_abi3_symbols"] == []


@pytest.mark.parametrize("version", [*build_wheels.PYTHONS, NEWEST_PYTHON])
def test_the_command_and_the_package(sim, version, tmp_path):
    venv = install(version, tmp_path / "venv")
    sim.env |= {"PATH": f"{venv}/bin", "PYTHONPATH": ""}
    sim.set(used(9, 0, 5))
    assert sim.execute(["gpudibs", "pick"]).stdout == "1\n"
    assert sim.execute(["gpudibs", "run", "python", "-c", "print('ran')"]).stdout == "ran\n"
    assert sim.execute(["python", "-W", "error", "-c", CLAIMING]).stdout == "cuda:1 cuda:1\n"


def test_the_packages_own_tests_on_the_newest_python(tmp_path):
    venv = install(NEWEST_PYTHON, tmp_path / "venv")
    call(venv / "bin/pip", "install", "pytest", "pytest-timeout", "jsonschema")
    build = tmp_path / "build"
    build.mkdir()
    (build / "bin").symlink_to(venv / "bin")
    (build / "sim").symlink_to(BUILD / "sim")
    (build / "python").symlink_to(next(venv.glob("lib/*/site-packages")))
    tests = [
        f"tests/python/test_{name}.py"
        for name in ("auto_cuda", "claim", "exit", "policy", "pressure", "values")
    ]
    env = os.environ | {"GPUDIBS_BUILD": str(build)}
    call(
        venv / "bin/pytest",
        "-q",
        f"--basetemp={tmp_path}/tests",
        "-p",
        "no:cacheprovider",
        *tests,
        cwd=ROOT,
        env=env,
    )


def test_a_program_links_with_the_systems_compiler(sim, tmp_path):
    (package,) = install("3.12", tmp_path / "venv").glob("lib/*/site-packages/gpudibs")
    build_examples(package, tmp_path / "build")
    sim.set(used(70, 0, 5))
    assert sim.execute([tmp_path / "build/pick"]).stdout.startswith("picked GPUs 1, 2\n")
    assert sim.execute([tmp_path / "build/claim"]).stdout == "cudaSetDevice(2)\n"


def test_a_c_program_links_through_pkg_config(sim, tmp_path):
    package, _ = unpack(wheel_for("3.12", "x86_64"), tmp_path / "wheel")
    flags = call("pkg-config", "--cflags", "--libs", package / "lib/pkgconfig/gpudibs.pc").split()
    call("cc", ROOT / "examples/c/claim.c", *flags, f"-Wl,-rpath,{package}/lib", "-o", tmp_path / "claim")
    sim.set(used(70, 0))
    assert sim.execute([tmp_path / "claim"]).stdout.startswith("cudaSetDevice(1): ")


def test_jobs_on_glibc_2_17(sim, tmp_path):
    root = sysroot("x86_64")
    sim.command = str(unpack(wheel_for("3.12", "x86_64"), tmp_path / "wheel")[1])
    # In the file, so that its supervisors get the old library too, and its jobs do not.
    call(TOOLS / "patchelf", "--set-interpreter", root / "lib64/ld-linux-x86-64.so.2", sim.command)
    call(TOOLS / "patchelf", "--force-rpath", "--set-rpath", f"{root}/lib64:{root}/usr/lib64", sim.command)
    sim.env |= {"LD_LIBRARY_PATH": str(old_driver("x86_64", tmp_path)), "PATH": "/usr/bin:/bin"}
    sim.set(used(9, 0, 0))
    first, second = sim.running(), sim.running()
    assert (first.gpus(), second.gpus()) == ("1", "2")
    assert all("libc-2.17.so" in Path(f"/proc/{pid}/maps").read_text() for pid in sim.supervisors())
    assert len(sim.supervisors()) == 2
    third = sim.waiting()
    second.end()
    assert third.gpus() == "2"
    first.end()
    assert "3 of 3 jobs done" in sim.out("sweep", "--grid", "n=1..3", "--", "true", "{n}")
    job = sim.out("submit", "--", "echo", "later")
    sim.run("wait", job)
    assert sim.out("logs", job) == "later"


def test_the_package_on_glibc_2_28(sim, tmp_path):
    """conda-forge's Python does not itself start on a bare 2.17."""
    root = build_wheels.conda("glibc2.28", "sysroot_linux-64=2.28") / "x86_64-conda-linux-gnu/sysroot"
    unpack(wheel_for("3.12", "x86_64"), tmp_path / "wheel")
    path = f"{root}/lib64:{root}/usr/lib64:{old_driver('x86_64', tmp_path)}"
    python = [
        root / "lib64/ld-linux-x86-64.so.2",
        "--library-path",
        path,
        build_wheels.python("3.12") / "bin/python3.12",
    ]
    sim.set(used(9, 0, 5))
    script = CLAIMING + "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))"
    result = sim.execute([*python, "-c", script], env={"PYTHONPATH": str(tmp_path / "wheel")})
    assert result.stdout == "cuda:1 cuda:1\nglibc 2.28\n"


@pytest.mark.parametrize("version", build_wheels.PYTHONS)
def test_aarch64_under_qemu(sim, version, tmp_path):
    wheel = wheel_for(version, "aarch64")
    site = tmp_path / "site"
    target = ["--platform", "manylinux_2_17_aarch64", "--python-version", version, "--only-binary", ":all:"]
    call(TOOLS / "pip", "install", "--no-index", *target, "--target", site, wheel)
    sim.env |= {"LD_LIBRARY_PATH": str(old_driver("aarch64", tmp_path)), "PYTHONPATH": str(site)}
    sim.set(used(9, 0, 5))
    on_old_glibc = ["qemu-aarch64", "-L", sysroot("aarch64"), site / "bin/gpudibs"]
    assert sim.execute([*on_old_glibc, "run", "sh", "-c", "echo $CUDA_VISIBLE_DEVICES"]).stdout == "1\n"
    python = build_wheels.python(version, "linux-aarch64") / f"bin/python{version}"
    assert (
        sim.execute(["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", python, "-c", CLAIMING]).stdout
        == "cuda:1 cuda:1\n"
    )


def test_a_program_for_aarch64_links_with_the_wheels_compiler(sim, tmp_path):
    package, _ = unpack(wheel_for("3.12", "aarch64"), tmp_path / "wheel")
    compiler = f"-DCMAKE_CXX_COMPILER={build_wheels.compiler('aarch64')}"
    build_examples(
        package, tmp_path / "build", compiler, "-DCMAKE_EXE_LINKER_FLAGS=-static-libstdc++ -static-libgcc"
    )
    sim.env["LD_LIBRARY_PATH"] = str(old_driver("aarch64", tmp_path))
    sim.set(used(70, 0, 5))
    qemu = [shutil.which("qemu-aarch64"), "-L", sysroot("aarch64")]
    assert sim.execute([*qemu, tmp_path / "build/claim"]).stdout == "cudaSetDevice(2)\n"
