"""A pick beside the floor and the peers, on 8 simulated GPUs."""

import json
from functools import partial
from pathlib import Path

from measure import Command, duration, heading, interleaved, peak_mebibytes, run_once, show
from simulator import BUILD, ROOT, Simulator, used

PEERS = ROOT / "build/peers/bin"
PYTHON = str(PEERS / "python")
FLOOR = "floor (C)"
EMPTY = "empty Python"

# Users of desktop cards report 10 to 22 ms for a whole nvidia-smi query, and 90 µs for four readings.
START_MICROSECONDS, CALL_MICROSECONDS = 15_000, 25

MINIMAL = """
import pynvml as n
n.nvmlInit()
print(max(range(n.nvmlDeviceGetCount()), key=lambda i: n.nvmlDeviceGetMemoryInfo(n.nvmlDeviceGetHandleByIndex(i)).free))
"""


def set_machine(sim: Simulator, count: int = 8, **driver: object) -> None:
    sim.set(used(70, 69, 12, 0, 45, 2, 23, 1) * (count // 8), **{"static": 1, "log": None} | driver)


def commands(sim: Simulator) -> dict[str, Command]:
    return {
        FLOOR: [str(BUILD / "bin/bench_floor")],
        "gpudibs pick": [sim.command, "pick"],
        "gpudibs run -- true": [sim.command, "run", "--", "true"],
        EMPTY: [PYTHON, "-c", "pass"],
        "Python: import gpudibs, auto_cuda()": [
            PYTHON,
            "-c",
            "import gpudibs; gpudibs.auto_cuda(fallback=False)",
        ],
        "Python: a minimal nvidia-ml-py script": [PYTHON, "-c", MINIMAL],
        "Python: import nvitop, select_devices()": [
            PYTHON,
            "-c",
            "import nvitop; assert nvitop.select_devices(min_count=1, max_count=1)",
        ],
        "nvisel -n 1": [str(PEERS / "nvisel"), "-n", "1"],
    }


def time_everything(sim: Simulator) -> None:
    trials = {name: partial(run_once, command, sim.env) for name, command in commands(sim).items()}
    medians = interleaved(trials, rounds=30, burst=3)
    for name, seconds in medians.items():
        base = EMPTY if name.startswith("Python") else FLOOR
        show(
            name,
            duration(seconds),
            "" if name in (FLOOR, EMPTY) else f"{seconds / medians[base]:.2f} × {base}",
        )
    result = sim.execute([PYTHON, Path(__file__).with_name("in_process.py")])
    if result.stderr:
        raise RuntimeError(f"a peer is not at its best on this driver: {result.stderr}")
    again = json.loads(result.stdout)
    for name, seconds in again.items():
        show(f"again: {name}", duration(seconds), f"1/{max(again.values()) / seconds:.1f} of the slowest")


def weigh_everything(sim: Simulator) -> None:
    for name, command in commands(sim).items():
        set_machine(sim, log=sim.log)
        sim.log.unlink(missing_ok=True)
        run_once(command, sim.env)
        calls = sum(function.startswith("nvml") for _, function in sim.calls())
        set_machine(sim)
        show(name, f"{peak_mebibytes(command, sim.env):.1f} MiB", f"{calls} NVML calls")


def pick_among(sim: Simulator, count: int) -> float:
    set_machine(sim, count)
    return run_once([sim.command, "pick"], sim.env)


def run(sim: Simulator) -> None:
    del sim.env["PYTHONDONTWRITEBYTECODE"]  # as once installed
    heading("A simulated driver that costs nothing")
    set_machine(sim)
    time_everything(sim)

    heading(
        f"A simulated driver that sleeps {START_MICROSECONDS} µs to start, and {CALL_MICROSECONDS} µs in each call"
    )
    set_machine(sim, delay={"*": CALL_MICROSECONDS}, start_delay=START_MICROSECONDS)
    time_everything(sim)

    heading("Peak memory, and calls")
    weigh_everything(sim)

    heading("More GPUs")
    few, many = interleaved(
        {str(count): partial(pick_among, sim, count) for count in (8, 80)}, rounds=100
    ).values()
    show("gpudibs pick among 8", duration(few))
    show("gpudibs pick among 80", duration(many), f"{many / few:.1f} ×")
