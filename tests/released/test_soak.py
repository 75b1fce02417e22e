"""Claims of every kind, under kills, stops and deletions. `make soak` makes it long."""

import contextlib
import itertools
import json
import os
import random
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from referee import USERS, Ledger, public_simulator
from simulator import eventually, gpu

CLAIMS = int(os.environ.get("SOAK_CLAIMS", "3000"))
GPUS, QUOTA, PROGRAMS = 4, 3, 4
STUCK = 180
SIZES = [([], 10), (["--mem", "25G"], 3), (["--per-gpu", "3"], 3)]
KINDS = ["run", "dying", "nested", "yielding", "hold", "submit", "sweep", "python"]

# Its arguments are the ledger's NAME, PARENT, USER and TENTHS, and a command to run meanwhile.
JOB = """
trap 'echo "- $1 $GPUDIBS_CLAIM" >> log' EXIT
trap 'trap "" TERM; exit' TERM
echo "+ $1 $GPUDIBS_CLAIM $2 $3 $4 $CUDA_VISIBLE_DEVICES" >> log
eval "$5"
"""

# Its arguments are the ledger's NAME and USER.
SCRIPT = """
import gpudibs, sys
name, user = sys.argv[1:]
with open("log", "a", buffering=1) as log:
    for size, tenths in [({}, 10), ({"mem": "25G"}, 3), ({"per_gpu": 3}, 3)] * 3:
        with gpudibs.claim(**size) as claim:
            log.write(f"+ {name} {claim.id} - {user} {tenths} {claim.ordinal}\\n")
            log.write(f"- {name} {claim.id}\\n")
"""


class Soak:
    def __init__(self, sim):
        self.sim = sim
        self.numbers = itertools.count()
        self.finishing = threading.Event()
        self.harms = Counter()
        sim.set([gpu()] * GPUS, log=None)
        sim.write_system({"etc/gpudibs.json": json.dumps({"max_gpus_per_user": QUOTA})})
        (sim.folder / "job").write_text(JOB)
        (sim.folder / "log").touch()
        (sim.folder / "log").chmod(0o666)

    def note(self, line):
        with (self.sim.folder / "log").open("a") as log:
            log.write(line + "\n")

    @contextlib.contextmanager
    def start(self, command, user, account):
        env = self.sim.env | {"GPUDIBS_USER": user}
        options = {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "text": True,
            "start_new_session": True,
        }
        with subprocess.Popen(command, env=env, cwd=self.sim.folder, **options, **account) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def delete(self, chance):
        what = chance.choice(["claim-*", "*", "the folder"])
        self.harms["deleted " + what] += 1
        for path in [self.sim.claims] if what == "the folder" else list(self.sim.claims.glob(what)):
            with contextlib.suppress(OSError):
                shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()

    def harm(self, chance, process, name, kills):
        """Kills or stops a process and its children, or neither. Returns whether it killed them."""
        harm = chance.choices(["killed", "stopped", "spared"], [kills, 0.2, 0.8 - kills])[0]
        self.harms[harm] += 1
        if harm == "killed":
            self.note(f"x {name}")
            os.killpg(process.pid, signal.SIGKILL)
        if harm == "stopped":
            os.killpg(process.pid, signal.SIGSTOP)
            if chance.random() < 0.5:
                self.delete(chance)
            time.sleep(
                8 if chance.random() < 0.002 else chance.uniform(0, 0.05)
            )  # a waiter is passed after 7 s
            os.killpg(process.pid, signal.SIGCONT)
        return harm == "killed"

    def keep_a_program_going(self, chance):
        while not self.finishing.is_set():
            name, user = f"program.{next(self.numbers)}", chance.choice(["alice", "bob", "carol"])
            with self.start(["soak/soak_claimant", name], user, chance.choice(USERS)) as process:
                while not self.finishing.wait(chance.uniform(0, 1)) and process.poll() is None:
                    if self.harm(chance, process, name, kills=0.05):
                        break
                else:
                    errors = process.communicate(timeout=STUCK)[1]
                    assert process.returncode == 0, errors

    def hold(self, name, request, tenths):
        held = self.sim.json("hold", "--during", "1h", *request, env={"GPUDIBS_USER": name})
        self.note(
            f"+ {name} {held['id']} - - {tenths} {','.join(str(one['index']) for one in held['picked'])}"
        )
        time.sleep(0.005)
        self.note(f"- {name} {held['id']}")
        # A release fails if the hold's record is deleted just as it is being ended.
        eventually(lambda: self.sim.run("release", held["id"], code=None).returncode == 0)

    def command_once(self, chance, kind):
        sim, name, user = self.sim, f"{kind}.{next(self.numbers)}", chance.choice(["alice", "bob", "carol"])
        size, tenths = SIZES[0] if kind == "nested" else chance.choice(SIZES)
        request = ["-n", "1" if kind == "nested" else str(chance.choice([1, 1, 2, 3])), *size]
        job = ["--", "sh", "job", name, "-", "-" if kind == "yielding" else user, str(tenths)]
        as_user = {"env": {"GPUDIBS_USER": user}, "timeout": STUCK}
        if kind == "hold":
            self.hold(name, request, tenths)
        elif kind == "submit":
            sim.run("wait", sim.out("submit", *request, *job, "sleep 0.005", **as_user), **as_user)
        elif kind == "python":
            sim.execute([sys.executable, "-c", SCRIPT, name, user], **as_user)
        elif kind == "sweep":
            sim.run("sweep", "--out", name, "--grid", "n=1..4", *request, *job, ": {n}", **as_user)
        else:
            inner = [
                f"gpudibs run {shlex.join(size)} -- sh job {name} $GPUDIBS_CLAIM - {tenths} 'sleep 0.005' &"
                for size, tenths in chance.choices(SIZES, k=2)
            ]
            work = {
                "nested": " ".join([*inner, "wait"]),
                "dying": 'echo "- $1 $GPUDIBS_CLAIM" >> log; kill -9 $$',
                "yielding": "sleep 1" if chance.random() < 0.03 else "sleep 0.005",
            }.get(kind, "sleep 0.005")
            command = [sim.command, "run", *(["--yield"] if kind == "yielding" else []), *request, *job, work]
            with self.start(command, user, chance.choice(USERS)) as process:
                time.sleep(chance.uniform(0, 0.03))
                killed = self.harm(chance, process, name, kills=0.1)
                errors = process.communicate(timeout=STUCK)[1]
            self.harms["evicted"] += "gave way" in errors
            if not killed and "gave way" not in errors:
                assert process.returncode == (-9 if kind == "dying" else 0), (command, errors)

    def keep_commands_going(self, chance):
        for number, kind in enumerate(itertools.cycle(KINDS)):
            if self.finishing.wait(0.3) and number >= len(KINDS):
                return
            self.command_once(chance, kind)

    def run(self, is_enough):
        """Goes on until `is_enough(ledger)`. Then every claimant must get what it waits for, and end."""
        start = time.monotonic()
        tasks = [self.keep_a_program_going] * PROGRAMS + [self.keep_commands_going] * 2
        with (self.sim.folder / "log").open() as log, ThreadPoolExecutor(len(tasks)) as pool:
            ledger = Ledger(log, QUOTA)
            running = [pool.submit(task, random.Random(seed)) for seed, task in enumerate(tasks)]
            try:
                while not is_enough(ledger) and not any(task.done() for task in running):
                    time.sleep(0.2)
                    ledger.follow()
            finally:
                (self.sim.folder / "finish").touch()
                self.finishing.set()
            for task in running:
                task.result()
            ledger.follow()
        seconds = time.monotonic() - start
        print(f"{ledger.grants.total()} grants in {seconds:.0f} s, and {len(ledger.overlaps)} overlaps")
        print(dict(ledger.grants), dict(self.harms))
        return ledger


@pytest.fixture
def public():
    with public_simulator(parts=("bin", "sim", "python", "soak")) as simulator:
        yield simulator


def test_no_double_grant_no_broken_promise_and_no_stuck_waiter(public):
    ledger = Soak(public).run(lambda ledger: ledger.grants.total() >= CLAIMS or ledger.overlaps)
    assert ledger.overlaps[:1] == []
    eventually(lambda: public.held() == [])
    assert public.json("status")["queue"] == []


def test_without_witnesses_the_same_soak_finds_overlaps(public):
    public.env |= {"LD_PRELOAD": str(public.folder / "sim/libno_locks.so"), "SIM_ONLY_FOLDERS": "1"}
    assert Soak(public).run(lambda ledger: ledger.overlaps or ledger.grants.total() >= 100_000).overlaps
