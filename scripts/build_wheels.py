"""Builds the sdist, and from it the wheels, into dist/. It runs on x86-64 Linux, and needs micromamba.

Linux's wheels are built by conda-forge's g++ against glibc 2.17, and Windows's by MinGW.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "build/wheels"
DIST = ROOT / "dist"

SYSTEMS = ("x86_64", "aarch64", "windows")
PYTHONS = ("3.10", "3.11", "3.12")  # the wheel for 3.12 has the stable ABI, and serves later ones
GLIBC = "2.17"


@dataclass
class Recipe:
    defines: dict[str, str | Path]  # for CMake
    env: dict[str, str] = field(default_factory=dict)


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    subprocess.run(command, env=os.environ | (env or {}), check=True)


def conda(name: str, *packages: str, platform: str = "linux-64") -> Path:
    """The folder in which these packages of conda-forge are installed."""
    prefix = WORK / name
    if not (prefix / "fetched").exists():
        shutil.rmtree(prefix, ignore_errors=True)
        create = ["micromamba", "create", "--quiet", "--yes", "--override-channels", "--channel=conda-forge"]
        run(*create, f"--prefix={prefix}", f"--platform={platform}", *packages)
        (prefix / "fetched").touch()
    return prefix


def python(version: str, platform: str = "linux-64") -> Path:
    return conda(f"python{version}-{platform}", f"python={version}", platform=platform)


def pip(version: str, *arguments: str | Path, env: dict[str, str] | None = None) -> None:
    run(python(version) / "bin/python", "-m", "pip", "--quiet", *arguments, env=env)


def compiler(machine: str) -> Path:
    """The oldest g++ on offer, since a user's must be as new to link the library that the wheel holds."""
    platform, version = {"x86_64": ("linux-64", 12), "aarch64": ("linux-aarch64", 14)}[machine]
    prefix = conda(f"g++-{machine}", f"gxx_{platform}={version}", f"sysroot_{platform}={GLIBC}")
    for specs in prefix.glob(f"lib/gcc/{machine}-*/*/specs"):
        # Else each binary would look for libraries in the compiler's folder.
        specs.write_text(re.sub(r"%\{!static:-rpath [^}]*\}", "", specs.read_text()))
    return prefix / f"bin/{machine}-conda-linux-gnu-g++"


def recipe(system: str, version: str) -> Recipe:
    tag = version.replace(".", "")
    if system == "x86_64":
        return Recipe({"CMAKE_CXX_COMPILER": compiler(system)})
    if system == "aarch64":
        cxx = compiler(system)
        defines: dict[str, str | Path] = {
            "CMAKE_SYSTEM_NAME": "Linux",
            "CMAKE_SYSTEM_PROCESSOR": system,
            "CMAKE_CXX_COMPILER": cxx,
            "CMAKE_CXX_FLAGS": "-Wno-psabi",
            "CMAKE_CROSSCOMPILING_EMULATOR": f"qemu-aarch64;-L;{cxx.parents[1]}/aarch64-conda-linux-gnu/sysroot",
            "Python_INCLUDE_DIR": python(version, "linux-aarch64") / f"include/python{version}",
        }
        platform, suffix = "linux-aarch64", f".cpython-{tag}-aarch64-linux-gnu.so"
    else:
        target = python(version, "win-64")
        defines = {
            "CMAKE_TOOLCHAIN_FILE": ROOT / "cmake/toolchains/x86_64-windows.cmake",
            "Python_INCLUDE_DIR": target / "include",
            "Python_LIBRARY": target / f"libs/python{tag}.lib",
            "Python_SABI_LIBRARY": target / "libs/python3.lib",
        }
        platform, suffix = "win-amd64", f".cp{tag}-win_amd64.pyd"
    # The Python that builds is the host's, and would name the wheel and the extension for the host.
    return Recipe(
        defines | {"NB_SUFFIX": suffix}, {"_PYTHON_HOST_PLATFORM": platform, "SETUPTOOLS_EXT_SUFFIX": suffix}
    )


def build_tools() -> Path:
    """One copy for every Python, so that the library is compiled once for each system."""
    folder = WORK / "tools"
    if not folder.exists():
        listed = re.search(r"^requires = \[(.*)\]", (ROOT / "pyproject.toml").read_text(), re.M)
        requirements = re.findall(r'"(.*?)"', listed[1] if listed else "")
        pip(PYTHONS[0], "install", "--root-user-action=ignore", "--target", folder, *requirements)
    return folder


def build_sdist() -> Path:
    """Returns the folder into which it has been unpacked."""
    run(sys.executable, "-m", "build", "--sdist", "--outdir", DIST, ROOT)
    source = WORK / "source"
    shutil.rmtree(source, ignore_errors=True)
    shutil.unpack_archive(next(DIST.glob("*.tar.gz")), source)
    return next(source.iterdir())


def build_wheel(source: Path, system: str, version: str) -> None:
    how = recipe(system, version)
    tools = build_tools()
    how.defines |= {
        "GPUDIBS_FMT_INCLUDE": tools / "cmeel.prefix/include",
        "GPUDIBS_JSON_INCLUDE": tools / "nlohmann_json/include",
    }
    folder = WORK / system
    (folder / "CMakeCache.txt").unlink(missing_ok=True)  # it remembers the last Python
    settings = [f"-Cbuild-dir={folder}", *(f"-Ccmake.define.{key}={to}" for key, to in how.defines.items())]
    out = folder / "out"
    shutil.rmtree(out, ignore_errors=True)
    env = how.env | {"PYTHONPATH": str(tools)}
    pip(version, "wheel", "--no-build-isolation", "--wheel-dir", out, *settings, source, env=env)
    wheel = next(out.iterdir())
    if system == "windows":
        shutil.move(wheel, DIST)
        return
    env = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}  # for patchelf
    run(sys.executable, "-m", "auditwheel", "repair", "-w", DIST, wheel, env=env)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--pythons", nargs="+", choices=PYTHONS, default=PYTHONS)
    arguments = parser.parse_args()
    if not shutil.which("micromamba"):
        sys.exit("Building the wheels needs micromamba on PATH, for conda-forge's compilers and Pythons.")
    shutil.rmtree(DIST, ignore_errors=True)
    source = build_sdist()
    for system in arguments.systems:
        # An sdist's files all have one date, so an earlier build would pass for up to date.
        shutil.rmtree(WORK / system, ignore_errors=True)
        for version in arguments.pythons:
            build_wheel(source, system, version)
    print(*sorted(path.name for path in DIST.iterdir()), sep="\n")


if __name__ == "__main__":
    main()
