"""Builds the catalogue's environments under build/environments, once. uv's hard links let them share files."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "build/environments"
UV = Path(sys.executable).with_name("uv")
UV_SETTINGS = {"UV_CACHE_DIR": str(FOLDER / ".cache"), "UV_LINK_MODE": "hardlink"}


def commands(step, prefix):
    verb, *packages = step.split()
    python = ["--python", prefix / "bin/python"]
    conda = ["micromamba", "create", "--quiet", "--yes", "--override-channels", "--channel", "conda-forge"]
    return {
        "install": [UV, "pip", "install", *python],
        "force": [UV, "pip", "install", "--no-deps", *python],
        "extra": [UV, "pip", "install", "--no-deps", *python, "--target", prefix / "extra"],
        "uninstall": [UV, "pip", "uninstall", *python],
        "conda": [*conda, "--prefix", prefix],
        "conda-extra": [*conda, "--prefix", prefix / "extra"],
    }[verb] + packages


def install(case):
    """The environment's folder."""
    prefix = FOLDER / case.name
    stamp = prefix / "steps"
    if stamp.exists() and stamp.read_text() == repr(case.steps):
        return prefix
    shutil.rmtree(prefix, ignore_errors=True)
    if not case.steps[0].startswith("conda"):
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    for step in case.steps:
        subprocess.run(commands(step, prefix), env=os.environ | UV_SETTINGS, check=True)
    stamp.write_text(repr(case.steps))
    return prefix
