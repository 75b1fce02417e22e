"""A crowd of jobs from several users, and a referee that notices a GPU being granted twice."""

import contextlib
import os
import random
import shutil
import tempfile
from pathlib import Path

from simulator import BUILD, Simulator, gpu

USERS = (
    [{"user": uid, "group": uid, "extra_groups": []} for uid in (61001, 61002)] if os.geteuid() == 0 else [{}]
)

# The referee is independent of gpudibs: each GPU has three seats, which are locks that end with the job.
REFEREE = """
import fcntl, os, sys, time
def sit(gpu):
    for seat in [0, 1, 2] * 2:
        try:
            return fcntl.flock(os.open(f"{sys.argv[3]}/{gpu}-{seat}", os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            pass
    print("collision", flush=True)
for gpu in os.environ["CUDA_VISIBLE_DEVICES"].split(",") * int(sys.argv[1]):
    sit(gpu)
print("granted", flush=True)
time.sleep(5 if sys.argv[2] == "linger" else 0.02)
if sys.argv[2] == "die":
    os.kill(os.getpid(), 9)
if sys.argv[4:]:
    os.system(sys.argv[4])
"""


@contextlib.contextmanager
def public_simulator():
    """A simulator that other users can reach."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o1777)
        for part in ("bin", "sim"):
            shutil.copytree(BUILD / part, folder / part)
        simulator = Simulator(folder, build=folder)
        simulator.set([gpu()] * 8, log=None)
        try:
            yield simulator
        finally:
            simulator.stop_all()


def make_seats(sim, folder="seats"):
    (sim.folder / folder).mkdir()
    for seat in range(24):
        (sim.folder / f"{folder}/{seat // 3}-{seat % 3}").touch()


def refereed_job(seats, ending="end", folder="seats"):
    """A command that takes so many seats on each of its GPUs, and prints "collision" for each that it can't.

    It may be given one more argument: a shell command to run meanwhile.
    """
    return ["/usr/bin/python3", "-S", "-c", REFEREE, seats, ending, folder]


def contend(sim, contenders, env=None):
    """Starts many runs at once, and returns the number of collisions."""
    make_seats(sim)
    chance = random.Random(1)
    processes = []
    for number in range(contenders):
        size, seats = chance.choice([([], 3), (["--mem", "25G"], 1), (["--per-gpu", "3"], 1)])
        job = refereed_job(seats, "die" if number % 4 == 1 else "end")
        run = [sim.command, "run", "-n", chance.choice([1, 2, 4]), *size, "--", *job]
        processes.append(sim.spawn(run, env=env, stdin=None, umask=0o077, **chance.choice(USERS)))
    for victim in chance.sample(processes[::4], len(processes[::4])):
        victim.kill()  # wherever it is: starting, waiting or running
    outputs = [process.communicate(timeout=200) for process in processes]
    for number, (process, (out, errors)) in enumerate(zip(processes, outputs, strict=True)):
        if number % 4 != 0:
            assert ("granted" in out, process.returncode) == (True, -9 if number % 4 == 1 else 0), errors
    return sum(out.count("collision") for out, _ in outputs)
