"""`check` and `doctor` on a real environment, beside the import that they try."""

from functools import partial
from pathlib import Path

from environments.catalogue import HEALTHY
from environments.install import install
from measure import duration, heading, interleaved, peak_mebibytes, run_once, show
from simulator import Simulator, gpu


def run(sim: Simulator) -> None:
    prefix = install(next(case for case in HEALTHY if case.name == "many-packages"))
    count = len(list(prefix.glob("lib/*/site-packages/*.dist-info")))
    heading(f"torch 2.6.0 among {count} distributions, in the page cache")
    sim.set([gpu(name="NVIDIA A100-SXM4-80GB", major=8)] * 8)
    sim.running("-n", "8")  # no framework can compute on a simulated GPU, so doctor must find none free
    sim.write_system({"proc/meminfo": Path("/proc/meminfo").read_text()})
    env = sim.env | {"VIRTUAL_ENV": str(prefix), "PYTHONDONTWRITEBYTECODE": ""}
    commands = {
        "import torch": [str(prefix / "bin/python"), "-c", "import torch"],
        "gpudibs check torch": [sim.command, "check", "torch"],
        "gpudibs check torch --no-import": [sim.command, "check", "torch", "--no-import"],
        "gpudibs doctor": [sim.command, "doctor"],
        "gpudibs doctor --no-import": [sim.command, "doctor", "--no-import"],
    }
    medians = interleaved(
        {name: partial(run_once, command, env) for name, command in commands.items()}, rounds=5
    )
    for name, seconds in medians.items():
        peak = peak_mebibytes(commands[name], env)
        show(name, duration(seconds), f"{seconds / medians['import torch']:.2f} ×, peak {peak:.1f} MiB")
