"""The Python package finds the wheel's one copy of the command, where PATH does not lead to it."""

import os
import shutil
from pathlib import Path

import pytest
from simulator import BUILD


def install(sim, site, program, listed):
    """Lays the files out as an installer does. `listed` is the program's path in RECORD."""
    package = sim.folder / site / "gpudibs"
    shutil.copytree(BUILD / "python/gpudibs", package, ignore=shutil.ignore_patterns("gpudibs", "include"))
    (sim.folder / program).parent.mkdir(parents=True)
    shutil.copy(sim.command, sim.folder / program)
    info = sim.folder / site / "gpudibs-1.0.dist-info"
    info.mkdir()
    rows = ["../../../share/bash-completion/completions/gpudibs", "gpudibs/__init__.py", listed]
    (info / "RECORD").write_text("".join(f"{path},sha256=x,1\r\n" for path in rows))
    sim.env |= {"PYTHONPATH": str(sim.folder / site), "PATH": "/usr/bin:/bin"}
    return info


def program_of_a_hold(sim):
    sim.python("gpudibs.hold(during='10m')")
    (pid,) = sim.supervisors()
    return Path(f"/proc/{pid}/exe").resolve()


@pytest.mark.parametrize(
    ("site", "program", "listed"),
    [
        ("venv/lib/python3/site-packages", "venv/bin/gpudibs", "../../../bin/gpudibs"),
        ("target", "target/bin/gpudibs", "../../bin/gpudibs"),
        ("target", "target/bin/gpudibs", "bin/gpudibs"),
        ("site", "a, b/gpudibs", '"{}/a, b/gpudibs"'),
    ],
    ids=["venv-or-user", "pip-target", "uv-target", "absolute"],
)
def test_the_record_leads_to_the_command(sim, site, program, listed):
    install(sim, site, program, listed.format(sim.folder))
    assert program_of_a_hold(sim) == sim.folder / program


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to another user")
def test_another_users_record_is_not_followed(sim):
    os.chown(install(sim, "site", "bin/gpudibs", "../bin/gpudibs"), 65534, 65534)
    assert program_of_a_hold(sim).name.startswith("python")
