"""A crowd of jobs from several users, and a referee that notices a GPU being granted twice."""

import contextlib
import os
import random
import shutil
import tempfile
from collections import Counter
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
            return fcntl.flock(os.open(f"seats/{gpu}-{seat}", os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            pass
    print("collision", flush=True)
for gpu in os.environ["CUDA_VISIBLE_DEVICES"].split(",") * int(sys.argv[1]):
    sit(gpu)
print("granted", flush=True)
time.sleep(0.02)
if sys.argv[2] == "die":
    os.kill(os.getpid(), 9)
"""


@contextlib.contextmanager
def public_simulator(parts=("bin", "sim")):
    """A simulator that other users can reach."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o1777)
        for part in parts:
            shutil.copytree(BUILD / part, folder / part)
        simulator = Simulator(folder, build=folder)
        simulator.set([gpu()] * 8, log=None)
        try:
            yield simulator
        finally:
            simulator.stop_all()


def make_seats(sim):
    (sim.folder / "seats").mkdir()
    for seat in range(24):
        (sim.folder / f"seats/{seat // 3}-{seat % 3}").touch()


def refereed_job(seats, ending):
    """A command that takes so many seats on each of its GPUs, and prints "collision" for each that it can't."""
    return ["/usr/bin/python3", "-S", "-c", REFEREE, seats, ending]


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


class Ledger:
    """A referee that follows a log, to which claimants append within the time of their claims:

    `+ NAME CLAIM PARENT USER TENTHS GPUS` after a grant, with `-` for no parent, or for no user's quota;
    `- NAME CLAIM` before its release; and `x NAME`, from whoever is about to kill the claimant.
    """

    def __init__(self, log, quota):
        self.log = log
        self.quota = quota
        self.unread = ""
        self.held = {}
        self.killed = set()
        self.tenths = Counter()
        self.grants = Counter()  # by the kind of claimant, with which its name begins
        self.overlaps = []

    def follow(self):
        *lines, self.unread = (self.unread + self.log.read()).split("\n")
        for line in lines:
            event, name, *fields = line.split()
            if event == "x":
                self.killed.add(name)
                for key in [key for key in self.held if key[0] == name]:
                    self.tenths.subtract(self.held.pop(key))
            elif event == "-":
                self.tenths.subtract(self.held.pop((name, fields[0]), {}))
            elif name not in self.killed:
                self.grant(name, *fields)

    def grant(self, name, claim, parent, user, tenths, gpus):
        shares = {(parent, gpu): int(tenths) for gpu in gpus.split(",")}
        if user != "-":
            shares[user] = sum(shares.values())
        self.held[name, claim] = shares
        self.tenths.update(shares)
        self.grants[name.partition(".")[0]] += 1
        if any(self.tenths[key] > (10 * self.quota if key == user else 10) for key in shares):
            self.overlaps.append(dict(self.held))
