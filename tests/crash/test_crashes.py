"""Kills one gpudibs process, or signals everything as a shutdown does, at a random step.

Each job writes down its own fate, against which the records are held. CRASHES is the number of rounds, and
CRASH_SEED chooses them.
"""

import collections
import contextlib
import os
import random
import signal
import time
from pathlib import Path

import pytest
from simulator import Simulator, eventually, gpu, send
from sweeps import lines_of, write_jobs

ROUNDS = int(os.environ.get("CRASHES", 60))
SEED = int(os.environ.get("CRASH_SEED", 1))
BATCH = 20

# When it is told to stop it exits with 0, as a job that saves a checkpoint does. Its last act is to write `ended`.
JOB = """
trap 'echo stopped >>$1.fate; exit 0' TERM
exec 9>$1.lock
flock -n 9 || [ $? != 1 ] || echo $1 >>twice
echo $$ >$1.pid
echo began >>$1.fate
sleep $2 9>&-
echo '{"name": "'$1'"}' >$GPUDIBS_RESULT
echo ended >>$1.fate
exit $3
"""


def processes_of(sim):
    """The names of all that this machine has started, by pid."""
    found = {}
    for folder in sorted(Path("/proc").glob("[0-9]*"), key=lambda folder: int(folder.name)):
        with contextlib.suppress(OSError):
            parent = int((folder / "stat").read_text().rpartition(") ")[2].split()[1])
            # One that is exiting has lost its environment.
            if parent in found or bytes(sim.claims) + b"\0" in (folder / "environ").read_bytes():
                found[int(folder.name)] = (folder / "comm").read_text().strip()
    return found


def is_at_rest(pid):
    """A parent that waits for its stopped child to call `exec` shows as D."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] in "TZD"
    return True


def freeze(sim):
    """Stops them all, so that the crash falls between two steps of each."""
    frozen = set()
    while (found := processes_of(sim)).keys() - frozen:
        send(found, signal.SIGSTOP)
        frozen.update(found)
        eventually(lambda: all(map(is_at_rest, frozen)))
    return found


def crash(sim, rng):
    """Returns what was hit, or None if nothing of ours was left; and the jobs that got the signal."""
    frozen = freeze(sim)
    ours = [pid for pid, name in frozen.items() if name.startswith("gpudibs") or name == "cat"]
    hit, told = None, set()
    if ours and rng.random() < 0.3:
        hit, told = (
            "shutdown",
            {file.stem for file in sim.folder.glob("*.pid") if int(file.read_text() or 0) in frozen},
        )
        send(rng.sample(list(frozen), len(frozen)), signal.SIGTERM)
    elif ours:
        victim = rng.choice(ours)
        hit = frozen[victim]
        send([victim], signal.SIGKILL)
    send(frozen, signal.SIGCONT)
    return hit, told


class Round:
    def __init__(self, sim, rng):
        self.sim = sim
        self.kind = rng.choice(["sweep", "detached sweep", "submit"])
        self.statuses = {name: rng.choice([0, 0, 0, 3]) for name in "abcd"}
        self.commands = [
            f"sh job {name} {rng.choice([0.01, 0.02, 0.04])} {status}"
            for name, status in self.statuses.items()
        ]
        (sim.folder / "job").write_text(JOB)
        write_jobs(sim, *self.commands)

    def start(self):
        if self.kind == "submit":
            return self.sim.spawn(
                ["sh", "-c", "; ".join(f"gpudibs submit {command}" for command in self.commands)]
            )
        return self.sim.start("sweep", "--out", "out", *["--detach"] * (self.kind != "sweep"), "jobs.txt")

    def resume(self):
        if self.kind == "submit":
            self.sim.run("submit", "--again")
        else:
            self.sim.run("sweep", "--out", "out", "jobs.txt", code=None)

    def records(self):
        if self.kind == "submit":
            return {job["command"][2]: job for job in self.sim.json("jobs")["jobs"]}
        opened = '"open"' in "".join(lines_of(self.sim, "out/journal"))
        return (
            dict(zip(self.statuses, self.sim.json("results", "out")["jobs"], strict=True)) if opened else {}
        )

    def check(self, told):
        """A job whose process a shutdown met need not count, even after its last line.

        That includes one that exited while we kept its supervisor stopped, since that can't tell which came first.
        """
        eventually(lambda: not processes_of(self.sim))
        records = self.records()
        for name, status in self.statuses.items():
            fate = lines_of(self.sim, f"{name}.fate")
            record = records.get(name, {"state": None})
            finished = fate[-1:] == ["ended"]
            assert record["state"] != "running"
            if record["state"] == "done":
                assert (finished, status, record["results"]) == (True, 0, {"name": name}), (name, fate)
            elif finished and name not in told:
                assert (record["state"], record.get("exit_status")) == ("failed", 3), (name, fate, record)
                assert status == 3
        assert (lines_of(self.sim, "twice"), self.sim.held()) == ([], [])
        return records


@pytest.mark.parametrize("batch", range(-(-ROUNDS // BATCH)))
def test_records_stay_true_whatever_is_killed(tmp_path, batch):
    hits = collections.Counter()
    for attempt in range(10 * BATCH):
        rng = random.Random(f"{SEED} {batch} {attempt}")
        (tmp_path / str(attempt)).mkdir()
        sim = Simulator(tmp_path / str(attempt))
        sim.set([gpu()] * 2, static=1, log=None)
        try:
            play = Round(sim, rng)
            caller = play.start()
            time.sleep(rng.uniform(0, 0.09))
            hit, told = crash(sim, rng)
            caller.communicate()
            if hit and hit != "shutdown" and play.kind != "submit" and rng.random() < 0.5:
                sim.run(
                    "sweep", "--out", "out", "jobs.txt", code=None
                )  # while the first one's jobs may still run
            before = play.check(told)
            done = {name: lines_of(sim, f"{name}.fate") for name in before if before[name]["state"] == "done"}
            play.resume()
            assert all(
                record["exit_status"] == play.statuses[name] for name, record in play.check(set()).items()
            )
            assert done == {name: lines_of(sim, f"{name}.fate") for name in done}
        finally:
            sim.stop_all()
        hits[hit] += 1
        if hits.total() - hits[None] == BATCH:
            break
    print(dict(hits))
    assert hits.total() - hits[None] == BATCH
