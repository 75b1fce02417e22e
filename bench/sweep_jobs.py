"""How closely a sweep packs its jobs, and what each job costs."""

import math
import statistics
import tempfile
import time

from measure import duration, heading, peak_mebibytes, run_once, show
from simulator import Simulator, gpu


def sweep(sim: Simulator, jobs: int, *command: str) -> list[str]:
    folder = tempfile.mkdtemp(dir=sim.folder)
    return [sim.command, "sweep", "--per-gpu", "2", "--out", folder, "--grid", f"n=1..{jobs}", "--", *command]


def cost_of(sim: Simulator, jobs: int) -> tuple[float, float]:
    """The seconds for each job, and the sweep's peak in MiB."""
    start = time.perf_counter()
    peak = peak_mebibytes(sweep(sim, jobs, "true", "{n}"), sim.env)
    return (time.perf_counter() - start) / jobs, peak


def show_costs(jobs: int, costs: list[tuple[float, float]]) -> None:
    times, peaks = zip(*costs, strict=True)
    spread = f", from {duration(min(times))} to {duration(max(times))}" if len(times) > 1 else ""
    show(
        f"{jobs} jobs of `true`, each", duration(statistics.mean(times)), f"peak {max(peaks):.1f} MiB{spread}"
    )


def run(sim: Simulator) -> None:
    heading("Sweeps at --per-gpu 2 on 8 GPUs, on a simulated driver that costs nothing")
    sim.set([gpu()] * 8, static=1, log=None)
    seconds = run_once(sweep(sim, 40, "sh", "-c", "sleep 1", "{n}"), sim.env)
    ideal = math.ceil(40 / 16)
    show("40 jobs of one second", duration(seconds), f"{seconds / ideal - 1:.1%} over the ideal {ideal} s")
    # A machine's speed drifts over minutes, so as many jobs again stand around the long sweep.
    before = [cost_of(sim, 10_000) for _ in range(5)]
    long = cost_of(sim, 100_000)
    after = [cost_of(sim, 10_000) for _ in range(5)]
    show_costs(10_000, before + after)
    show_costs(100_000, [long])
