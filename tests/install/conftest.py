import os
import subprocess
import sys

import pytest
from simulator import ROOT


def call(*arguments, env=None, **options):
    """Runs a build tool in the real environment, which knows the package index."""
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | (env or {})
    result = subprocess.run(list(map(str, arguments)), env=clean, text=True, capture_output=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


@pytest.fixture(scope="session")
def tool():
    return call


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The working tree as a git repository outside the checkout."""
    folder = tmp_path_factory.mktemp("repository")
    files = call("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines()
    call("cp", "--parents", *(name for name in files if (ROOT / name).exists()), folder, cwd=ROOT)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        call("git", *step, cwd=folder)
    return folder


@pytest.fixture(scope="session")
def wheel(repository, tmp_path_factory):
    """Built by pip from a git URL, with build isolation. tests/wheels has those that the sdist gives."""
    folder = tmp_path_factory.mktemp("dist")
    quickly = "--config-settings=cmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0"
    call(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-cache-dir",
        quickly,
        "-w",
        folder,
        f"git+file://{repository}",
    )
    return next(folder.glob("*.whl"))


@pytest.fixture
def venv(tmp_path):
    call(sys.executable, "-m", "venv", tmp_path / "venv")
    return tmp_path / "venv"
