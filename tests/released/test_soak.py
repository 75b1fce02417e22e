"""Claims of every kind, under kills and stops. `make soak` makes it long."""

import os
import random
import shlex
import signal
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from referee import USERS, make_seats, public_simulator, refereed_job
from simulator import eventually

CLAIMS = int(os.environ.get("SOAK_CLAIMS", "1500"))
AT_ONCE = 12
STUCK = 180
SIZES = [([], "3"), (["--mem", "25G"], "1"), (["--per-gpu", "3"], "1")]


def random_run(chance, gpudibs):
    """A kind of run, and its command. Nested runs have seats of their own, since they sit within their job's."""
    kind = chance.choices(["plain", "dying", "nested", "yielding", "lingering"], [60, 10, 10, 19, 1])[0]
    size, seats = chance.choice(SIZES)
    request = ["-n", str(chance.choice([1, 1, 1, 2, 4])), *size]
    if kind in ("yielding", "lingering"):
        job = refereed_job(seats, "linger" if kind == "lingering" else "end")
        return kind, [gpudibs, "run", "--yield", *request, "--", *job]
    if kind != "nested":
        job = refereed_job(seats, "die" if kind == "dying" else "end")
        return kind, [gpudibs, "run", *request, "--", *job]
    inner = [
        shlex.join([gpudibs, "run", *size, "--", *refereed_job(seats, folder="inner")])
        for size, seats in chance.choices(SIZES, k=2)
    ]
    return kind, [gpudibs, "run", "--", *refereed_job("3"), " & ".join([*inner, "wait"])]


def soak_once(sim, chance, tally):
    kind, command = random_run(chance, sim.command)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    process = subprocess.Popen(command, env=sim.env, cwd=sim.folder, **options, **chance.choice(USERS))
    harm = chance.choices(["none", "killed", "stopped"], [90, 5, 5])[0]
    if harm != "none":
        time.sleep(chance.uniform(0, 0.2))
        os.killpg(process.pid, signal.SIGKILL if harm == "killed" else signal.SIGSTOP)
    if harm == "stopped":
        time.sleep(8 if chance.random() < 0.005 else chance.uniform(0, 0.2))  # a waiter is passed after 7 s
        os.killpg(process.pid, signal.SIGCONT)
    try:
        out, errors = process.communicate(timeout=STUCK)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        raise
    tally.update({"granted": out.count("granted"), "collisions": out.count("collision"), kind: 1, harm: 1})
    tally["evicted"] += "gave way" in errors
    if harm != "killed" and "gave way" not in errors:
        expected = (3 if kind == "nested" else 1, -9 if kind == "dying" else 0)
        assert (out.count("granted"), process.returncode) == expected, (command, errors)


def test_no_double_grant_no_broken_promise_and_no_stuck_waiter():
    with public_simulator() as sim:
        for folder in ("seats", "inner"):
            make_seats(sim, folder)

        def soak(seed):
            chance, tally = random.Random(seed), Counter()
            while tally["granted"] < CLAIMS / AT_ONCE:
                soak_once(sim, chance, tally)
            return tally

        with ThreadPoolExecutor(AT_ONCE) as pool:
            tally = sum(pool.map(soak, range(AT_ONCE)), Counter())
        print(dict(tally))
        assert tally["collisions"] == 0
        assert tally["evicted"] > 0
        eventually(lambda: sim.held() == [])
        assert sim.json("status")["queue"] == []
