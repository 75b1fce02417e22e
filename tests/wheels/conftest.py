"""A Windows under wine, with the wheel installed in a real Python, and the simulated driver in System32."""

import os
import shutil
import subprocess
import textwrap

import build_wheels
import pytest
from simulator import Simulator
from wheelhouse import build_driver, call, wheel_for

MINGW = "x86_64-w64-mingw32"
# wine 8 lacks two functions that pip reaches on Python 3.12 and later.
FOR_PIP = 'import sys, _winapi\nsys.modules["_wmi"] = None\nvars(_winapi).pop("CopyFile2", None)\n'


class Wine:
    def __init__(self, prefix):
        self.drive = prefix / "drive_c"
        self.system32 = self.drive / "windows/system32"
        self.env = {"WINEPREFIX": str(prefix), "WINEDEBUG": "-all", "LANG": "C.UTF-8", "PATH": os.defpath}
        self.env["HOME"] = str(prefix)
        # Its services would keep the first command's pipes open.
        quiet = {"env": self.env, "check": True, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(["wine", "winecfg", "-v", "win10"], **quiet)
        subprocess.run(["wineserver", "--wait"], **quiet)
        subprocess.run(["wineserver", "--persistent=600"], **quiet)
        subprocess.run(["wine", "wineboot"], **quiet)
        build_driver(
            f"{MINGW}-gcc-posix", self.system32 / "nvml.dll", self.system32 / "nvcuda.dll", "-static"
        )

    def python(self, version):
        """The folder of a Python that has the wheel. Its name is in no one code page."""
        folder = self.drive / f"Pythön 蛇 {version}"
        wheel = wheel_for(version, "win_amd64")
        if not folder.exists():
            shutil.copytree(build_wheels.python(version, "win-64"), folder)
            shutil.rmtree(folder / "lib", ignore_errors=True)  # micromamba makes it beside Lib
            (folder / "Lib/site-packages/sitecustomize.py").write_text(FOR_PIP)
            (pip,) = folder.glob("Lib/ensurepip/_bundled/pip-*.whl")
            call(
                "wine",
                folder / "python.exe",
                f"Z:{pip}/pip",
                "install",
                "--no-index",
                f"Z:{wheel}",
                env=self.env,
                input="",
            )
        return folder


class Windows(Simulator):
    def __init__(self, folder, wine, version):
        super().__init__(folder)
        self.wine = wine
        self.prefix = wine.python(version)
        self.command = str(self.prefix / "Scripts/gpudibs.exe")
        self.env = wine.env | {"SIM_SCENARIO": f"Z:{self.scenario}", "PYTHONIOENCODING": "utf-8"}

    def set(self, gpus, **others):
        super().set(gpus, **{"log": None} | others)

    def execute(self, arguments, **options):
        return super().execute(["wine", *arguments], **{"input": ""} | options)

    def python(self, source, **options):
        script = "import gpudibs\n" + textwrap.dedent(source)
        return self.execute([self.prefix / "python.exe", "-W", "error", "-c", script], **options)


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    wine = Wine(tmp_path_factory.mktemp("wine"))
    yield wine
    subprocess.run(["wineserver", "--kill"], env=wine.env, check=False)
    shutil.rmtree(wine.drive)


@pytest.fixture
def windows(request, tmp_path, wine):
    simulator = Windows(tmp_path, wine, getattr(request, "param", "3.12"))
    yield simulator
    simulator.stop_all()
