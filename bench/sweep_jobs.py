"""How closely a sweep packs its jobs, and what each job costs."""

import math
import tempfile
import time

from measure import duration, heading, peak_mebibytes, run_once, show
from simulator import Simulator, gpu


def sweep(sim: Simulator, jobs: int, *command: str) -> list[str]:
    folder = tempfile.mkdtemp(dir=sim.folder)
    return [sim.command, "sweep", "--per-gpu", "2", "--out", folder, "--grid", f"n=1..{jobs}", "--", *command]


def run(sim: Simulator) -> None:
    heading("Sweeps at --per-gpu 2 on 8 GPUs, on a simulated driver that costs nothing")
    sim.set([gpu()] * 8, static=1, log=None)
    seconds = run_once(sweep(sim, 40, "sh", "-c", "sleep 1", "{n}"), sim.env)
    ideal = math.ceil(40 / 16)
    show("40 jobs of one second", duration(seconds), f"{seconds / ideal - 1:.1%} over the ideal {ideal} s")
    jobs = 10_000
    start = time.perf_counter()
    peak = peak_mebibytes(sweep(sim, jobs, "true", "{n}"), sim.env)
    show(
        f"{jobs} jobs of `true`, each", duration((time.perf_counter() - start) / jobs), f"peak {peak:.1f} MiB"
    )
