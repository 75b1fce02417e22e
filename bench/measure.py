"""How every benchmark times, weighs and reports."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence

Command = Sequence[str]


def run_once(command: Command, env: Mapping[str, str]) -> float:
    """Seconds from the spawn to the exit, which must be a success."""
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(command[0], list(command), env, file_actions=quiet), 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise RuntimeError(f"{command} ended with {os.waitstatus_to_exitcode(status)}")
    return seconds


def interleaved(trials: Mapping[str, Callable[[], float]], rounds: int, burst: int = 1) -> dict[str, float]:
    """The median of each. They take turns, so that noise falls on all alike.

    Each turn starts with a run that is not counted, so that none pays for the caches that another emptied.
    """
    samples: dict[str, list[float]] = {name: [] for name in trials}
    for _ in range(rounds):
        for name, trial in trials.items():
            trial()
            samples[name] += [trial() for _ in range(burst)]
    return {name: statistics.median(seconds) for name, seconds in samples.items()}


def peak_mebibytes(command: Command, env: Mapping[str, str]) -> float:
    """The largest resident size of it or a child. A child of Python would start with Python's peak."""
    with tempfile.NamedTemporaryFile() as report:
        run_once(["/usr/bin/time", "--format=%M", f"--output={report.name}", *command], env)
        return int(report.read()) / 1024


def heading(text: str) -> None:
    print(f"\n{text}", flush=True)


def show(name: str, figure: str, remark: str = "") -> None:
    print(f"  {name:<44}{figure:>14}  {remark}".rstrip(), flush=True)


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"
