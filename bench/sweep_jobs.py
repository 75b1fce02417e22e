"""How closely a sweep packs its jobs, and what each job costs."""

import math
import tempfile
import time

from measure import duration, heading, peak_mebibytes, run_once, show
from simulator import Simulator, gpu


def sweep(sim: Simulator, jobs: int, *command: str) -> list[str]:
    folder = tempfile.mkdtemp(dir=sim.folder)
    return [sim.command, "sweep", "--per-gpu", "2", "--out", folder, "--grid", f"n=1..{jobs}", "--", *command]


def cost_of_code(sim: Simulator) -> float:
    """How much longer a sweep of 16 jobs takes in such a repository than outside any."""
    project = sim.folder / "project"
    project.mkdir()

    def seconds() -> float:
        start = time.perf_counter()
        sim.execute(sweep(sim, 16, "true", "{n}"), cwd=project)
        return time.perf_counter() - start

    outside = seconds()
    for number in range(2000):
        (project / f"module{number}.py").write_text("x = 1234\n" * 1138)
    sim.execute(["sh", "-c", "git init && git add ."], cwd=project)
    return seconds() - outside


def run(sim: Simulator) -> None:
    heading("Sweeps at --per-gpu 2 on 8 GPUs, on a simulated driver that costs nothing")
    sim.set([gpu()] * 8, static=1, log=None)
    seconds = run_once(sweep(sim, 40, "sh", "-c", "sleep 1", "{n}"), sim.env)
    ideal = math.ceil(40 / 16)
    show("40 jobs of one second", duration(seconds), f"{seconds / ideal - 1:.1%} over the ideal {ideal} s")
    for jobs in (1000, 10_000):
        start = time.perf_counter()
        peak = peak_mebibytes(sweep(sim, jobs, "true", "{n}"), sim.env)
        each = (time.perf_counter() - start) / jobs
        show(f"{jobs} jobs of `true`, each", duration(each), f"peak {peak:.1f} MiB")
    show("recording the code of 2,000 files of 10 KiB", duration(cost_of_code(sim)))
