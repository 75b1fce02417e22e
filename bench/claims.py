"""How fast a GPU changes hands, and what a waiter, a hold and watching a job cost."""

import os
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

from measure import duration, heading, show
from picks import CALL_MICROSECONDS, START_MICROSECONDS
from simulator import GIB, Simulator, eventually, gpu, kill_at_once


def hand_over(sim: Simulator) -> list[float]:
    """Seconds from the SIGKILL of a holder to the first output of the next job."""
    samples = []
    holder = sim.running("-n", 8)
    for _ in range(50):
        waiter = sim.waiting("-n", 8)
        time.sleep(0.1)  # until it sleeps
        start = time.perf_counter()
        holder.process.kill()
        waiter.gpus()
        samples.append(time.perf_counter() - start)
        holder = waiter
    holder.end()
    return samples


def through_the_queue(sim: Simulator, count: int) -> tuple[float, float]:
    """Seconds for `count` runs of `true` to queue behind a holder, and then for all of them to end."""
    holder = sim.running("-n", 8)
    command = [sim.command, "run", "--", "true"]
    with tempfile.TemporaryFile() as said:
        errors = [(os.POSIX_SPAWN_DUP2, said.fileno(), 2)]
        start = time.perf_counter()
        waiters = [os.posix_spawn(sim.command, command, sim.env, file_actions=errors) for _ in range(count)]
        eventually(lambda: os.pread(said.fileno(), 2**24, 0).count(b"waiting for") >= count, seconds=120)
    queued = time.perf_counter()
    holder.end()
    if any([os.waitpid(waiter, 0)[1] for waiter in waiters]):  # noqa: C419 - each is waited for
        raise RuntimeError("a waiter failed")
    return queued - start, time.perf_counter() - queued


def supervisor_mebibytes(sim: Simulator) -> float:
    """The resident size of the process that keeps a hold."""
    held = sim.python("ballast = b'x' * (300 << 20); print(gpudibs.hold(during='1m').id)").stdout.strip()
    (pid,) = sim.supervisors()
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    sim.out("release", held)
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def busy_seconds(pid: int) -> float:
    """The CPU time of a process with all its threads, and of the children that it has reaped."""
    own = time.clock_gettime((~pid << 3) | 2)  # the id that clock_getcpuclockid gives
    reaped = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15]))
    return own + reaped / os.sysconf("SC_CLK_TCK")


def watching(sim: Simulator, start: str, marks: list[int]) -> list[float]:
    """The share of a core that watching one job takes, up to each of `marks` seconds from the one before.

    `start` is `run` or `submit`. Each of the other GPUs has a job too, which is another process to trace.
    """
    slow = dict.fromkeys(("nvmlInit_v2", "nvmlInitWithFlags"), START_MICROSECONDS) | {"*": CALL_MICROSECONDS}
    sim.set([gpu()] * 8, delay=slow, log=None)
    for index in range(1, 8):
        sim.allocate(index, sim.running("--only", index).pid, 9 * GIB)
    started = sim.folder / f"started-{start}"
    sim.start(start, "--", "sh", "-c", f"echo $$ >{started}; exec sleep 1d", env={"WATCHED": start})
    sim.allocate(0, int(eventually(lambda: started.exists() and started.read_text())), 9 * GIB)

    def watchers() -> list[int]:
        helpers = sim.supervisors() + sim.readers()
        return [pid for pid in helpers if b"WATCHED=" in Path(f"/proc/{pid}/environ").read_bytes()]

    origin, totals = time.perf_counter(), []
    for mark in [0, *marks]:
        time.sleep(max(0, origin + mark - time.perf_counter()))
        totals.append((mark, sum(map(busy_seconds, watchers()))))
    sim.stop_all()
    eventually(lambda: not sim.held())
    return [(after - before) / (end - begin) for (begin, before), (end, after) in pairwise(totals)]


def run_watching(sim: Simulator) -> None:
    heading("Watching a running job, on the slow driver")
    for start in ("run", "submit"):
        first, starting, later = watching(sim, start, [60, 300, 420])
        remark = f"{first:.3%} in its first minute, and {starting:.3%} in the next four"
        show(f"a job of `{start}`", f"{later:.3%} of a core", remark)


def waiting_jobs(sim: Simulator, count: int) -> tuple[float, float]:
    """The MiB that each of `count` waiting background jobs takes, and the share of a core that all do."""
    holder = sim.running("-n", 8)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: sim.run("submit", "true"), range(count)))
    folders = [Path(f"/proc/{pid}") for pid in sim.supervisors()]

    def all_busy() -> float:
        return sum(int((folder / "schedstat").read_text().split()[0]) for folder in folders) / 1e9

    before, start = all_busy(), time.perf_counter()
    time.sleep(20)
    load = (all_busy() - before) / (time.perf_counter() - start)
    kibibytes = sum(
        int((folder / "smaps_rollup").read_text().split("Pss:")[1].split()[0]) for folder in folders
    )
    kill_at_once([folder.name for folder in folders])
    holder.end()
    return kibibytes / 1024 / count, load


def claims_in_one_process(sim: Simulator, count: int) -> float:
    script = f"""
        import resource, time
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        start = time.perf_counter()
        held = [gpudibs.claim(mem="100M") for _ in range({count})]
        print(time.perf_counter() - start)
    """
    return float(sim.python(script).stdout)


def run(sim: Simulator) -> None:
    heading("Claims, on a simulated driver that costs nothing")
    sim.set([gpu()] * 8, static=1, log=None)
    samples = hand_over(sim)
    show(
        "SIGKILL to the next job's start",
        duration(statistics.median(samples)),
        f"at worst {duration(max(samples))}",
    )
    count = 1000
    queueing, serving = map(
        statistics.median, zip(*(through_the_queue(sim, count) for _ in range(3)), strict=True)
    )
    show(f"{count} waiters: to queue", duration(queueing), f"{duration(queueing / count)} each")
    show(f"{count} waiters: to be served", duration(serving), f"{duration(serving / count)} each")
    for jobs in (1000, 10_000):
        mebibytes, load = waiting_jobs(sim, jobs)
        show(f"{jobs} waiting background jobs", f"{mebibytes:.2f} MiB each", f"{load:.1%} of a core in all")
    for claims in (100, 1000):
        show(f"{claims} claims in one process", duration(claims_in_one_process(sim, claims)))
    show("what a hold from a Python of 300 MiB leaves", f"{supervisor_mebibytes(sim):.1f} MiB")
