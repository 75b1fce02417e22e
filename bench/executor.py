"""What a call of an Executor costs, and what a long queue of calls does."""

import json
import sys
from pathlib import Path

from measure import duration, heading, show
from simulator import Simulator, gpu, user

# A function of `__main__` costs the most, since its process imports cloudpickle.
TIMES = """
import json, statistics, subprocess, sys, time, gpudibs

def double(x):
    return 2 * x

with gpudibs.Executor() as executor:
    trials = {
        "python": lambda: subprocess.run([sys.executable, "-c", "pass"]),
        "a module": lambda: executor.submit(abs, 1).result(),
        "a script": lambda: executor.submit(double, 1).result(),
    }
    times = {name: [] for name in trials}
    for _ in range(100):
        for name, trial in trials.items():
            start = time.perf_counter()
            trial()
            times[name].append(time.perf_counter() - start)
print(json.dumps({name: statistics.median(seconds) for name, seconds in times.items()}))
"""
QUEUE = """
import time, gpudibs

def double(x):
    return 2 * x

executor = gpudibs.Executor()
start = time.perf_counter()
calls = [executor.submit(double, number) for number in range(100_000)]
seconds = time.perf_counter() - start
while gpudibs.jobs()[0].progress.total < len(calls):
    time.sleep(0.1)
print(seconds)
input()
executor.terminate_workers()
"""


def peak_mebibytes_of(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def run(sim: Simulator) -> None:
    heading("An Executor, on a simulated driver that costs nothing")
    sim.set([gpu()], static=1, log=None)
    temporary = sim.folder / "tmp"
    temporary.mkdir()
    sim.env["TMPDIR"] = str(temporary)
    times = json.loads(sim.execute([sys.executable, "-c", TIMES]).stdout)
    python = times.pop("python")
    show("starting Python", duration(python))
    for name, seconds in times.items():
        show(f"calling a function of {name}", duration(seconds), f"{duration(seconds - python)} more")

    sim.running(**user("alice"))
    others = set(sim.supervisors())
    caller = sim.spawn([sys.executable, "-u", "-c", QUEUE])
    show("queueing 100,000 calls", duration(float(caller.stdout.readline())))
    helpers = set(sim.supervisors()) - others
    memory = sum(map(peak_mebibytes_of, [caller.pid, *helpers]))
    files = sim.execute(["du", "-sm", temporary]).stdout.split()[0]
    show(
        "their peak memory", f"{memory:.0f} MiB", f"in {1 + len(helpers)} processes, and {files} MiB of files"
    )
    caller.communicate("\n")
