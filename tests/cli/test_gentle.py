"""How often the driver is started, and how long it stays open."""

import contextlib
import json
import os
import shutil
import signal
import time
from pathlib import Path

import pytest
from simulator import BUILD, GIB, HANG, LOST, MISMATCH, USABLE, eventually, gpu, is_alive, used, uuid
from sweeps import lines_of, states, write_jobs

# `make soak-driver` runs the full form.
START, JOBS, WAIT = (1.5, 200, 600) if "SLOW_DRIVER_IN_FULL" in os.environ else (0.05, 70, 3)
FEW_FILES = ["sh", "-c", 'ulimit -n 64; exec "$@"', "sh"]

# It gives the value of each line of its input, after two readings that it takes by itself.
SERVER = """
    import json, os, sys, warnings
    warnings.simplefilter("ignore")
    gpudibs.devices(), gpudibs.devices()
    print("null")
    for line in sys.stdin:
        try:
            print(json.dumps(eval(line)))
        except gpudibs.DriverError as error:
            print(json.dumps(str(error)))
"""
FREE = "gpudibs.memory_pressure(0).memory_info.free_bytes"


def leaky(sim, gpus, **driver):
    sim.set(gpus, leaks=1, starts=sim.folder / "starts", **driver)


def starts(sim):
    """The pid of each process that started NVML, as often as it did."""
    return [int(pid) for pid in (sim.folder / "starts").read_text().split()]


def children(pid):
    """Those that have not been reaped."""
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(path.read_text().rpartition(")")[2].split()[1]) == pid:
                found.append(int(path.parent.name))
    return found


def without_the_program(sim):
    """The variables for a copy of the package that looks for the `gpudibs` program only in the test's folder."""
    if not (BUILD / "python").exists():
        pytest.skip("this build has no Python package")
    shutil.copytree(BUILD / "python/gpudibs", sim.folder / "site/gpudibs", ignore=lambda *_: ["gpudibs"])
    return {"PYTHONPATH": str(sim.folder / "site"), "PATH": str(sim.folder)}


class Server:
    def __init__(self, sim, **options):
        self.sim = sim
        self.process = sim.start_python(SERVER, **options)
        self.pid = self.process.pid
        assert self.process.stdout.readline() == "null\n"

    def ask(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline() or self.process.stderr.read())

    def workers(self):
        """The processes that have NVML open for it."""
        return [one for reader in self.sim.readers() for one in children(reader) if is_alive(one)]


@pytest.mark.timeout(3600)
def test_a_sweep_survives_a_slow_driver_that_leaks(sim):
    leaky(sim, [gpu()] * 4, start_delay=int(START * 1e6), log=None)
    write_jobs(sim, *["true"] * JOBS)
    sweep = sim.execute([*FEW_FILES, sim.command, "sweep", "--json", "jobs.txt"], timeout=3000)
    assert states(json.loads(sweep.stdout)) == ["done"] * JOBS
    assert max(map(starts(sim).count, starts(sim))) <= 2


@pytest.mark.timeout(3600)
def test_a_wait_survives_a_slow_driver_that_leaks(sim):
    leaky(sim, used(70), start_delay=int(START * 1e6))
    waiter = sim.spawn([*FEW_FILES, sim.command, "run", "--", "echo", "granted"])
    end = time.monotonic() + WAIT
    eventually(
        lambda: waiter.poll() is not None or (time.monotonic() > end and sim.readings(waiter.pid) > 5), 900
    )
    assert waiter.poll() is None, waiter.stderr.read()
    leaky(sim, used(0), start_delay=int(START * 1e6))
    assert (waiter.communicate()[0], waiter.returncode) == ("granted\n", 0)
    assert starts(sim).count(waiter.pid) == 2
    print(f"{sim.readings(waiter.pid)} readings, and {len(starts(sim))} starts")
    assert len(starts(sim)) < sim.readings(waiter.pid)


def test_a_pick_leaves_nothing_behind(sim):
    leaky(sim, [gpu()] * 2)
    sim.running("--mem", "1G")
    (sim.folder / "starts").unlink()
    pick = sim.start("pick")
    assert pick.wait() == 0
    assert set(starts(sim)) == {pick.pid}


@pytest.mark.parametrize("has_program", [True, False], ids=["by exec", "by fork"])
def test_polling_keeps_nvml_open_until_it_stops(sim, has_program):
    leaky(sim, [gpu()])
    server = Server(sim, env={} if has_program else without_the_program(sim))
    assert server.ask(f"[{FREE} for _ in range(100)]") == [USABLE] * 100
    (reader,) = server.workers()
    assert starts(sim) == [server.pid, server.pid, reader]
    assert (b"supervise" in Path(f"/proc/{reader}/cmdline").read_bytes()) == has_program
    assert len(os.listdir(f"/proc/{server.pid}/task")) == 1  # or Python would warn of a fork
    eventually(lambda: not is_alive(reader))
    assert server.ask(FREE) == USABLE


def test_a_reader_loads_the_nvml_that_its_parent_did(sim):
    server = Server(sim)
    server.ask("os.environ.pop('LD_LIBRARY_PATH')")
    assert server.ask(FREE) == USABLE
    assert len(server.workers()) == 1


def test_a_program_of_another_release_is_no_reader(sim):
    leaky(sim, [gpu()])
    (sim.folder / "gpudibs").write_text(f"#!/bin/sh\nexec {BUILD}/bin/gpudibs supervise reader-0.0.0 $3\n")
    (sim.folder / "gpudibs").chmod(0o755)
    server = Server(sim, env=without_the_program(sim))
    assert server.ask(FREE) == USABLE
    assert starts(sim) == [server.pid, server.pid, *server.workers()]


@pytest.mark.parametrize(
    ("gpus", "fail"),
    [
        ([gpu(), gpu(fail={"*": LOST})], {}),
        ([gpu(), gpu(remap_pending=1)], {}),
        ([gpu()], {"nvmlInit_v2": MISMATCH}),
    ],
    ids=["lost", "awaits a reset", "mismatch"],
)
def test_trouble_closes_nvml_at_once_and_leaks_nothing(sim, gpus, fail):
    leaky(sim, [gpu(), gpu()])
    server = Server(sim)
    assert server.ask("len(gpudibs.devices())") == 2
    leaky(sim, gpus, fail=fail)
    for _ in range(10):
        server.ask("gpudibs.pick().summary")
        calls = [function for _, function in sim.calls()]
        assert fail or calls.count("nvmlInit_v2") == calls.count("nvmlShutdown")
    assert (starts(sim).count(server.pid), len(set(starts(sim)))) == (2, 11)
    eventually(lambda: not server.workers())
    leaky(sim, [gpu(), gpu()])
    assert server.ask("len(gpudibs.devices())") == 2
    assert len(sim.readers()) == 2  # one, and its worker


def test_a_reader_gives_what_a_first_reading_does_as_the_machine_changes(sim):
    sim.set(
        [gpu(nvlinks="1", cores=16896), gpu(nvlinks="0", used=GIB)], processes=[{"on": uuid(1), "pid": 7}]
    )
    server = Server(sim)
    assert json.loads(server.ask("gpudibs.snapshot()")) == sim.json("snapshot")
    for slot in (0, 3):
        one = {"gpu": 0, "slot": slot, "uuid": uuid(slot, "MIG"), "total": 10 * GIB, "gi": slot, "ci": 0}
        sim.set([gpu(mig_slots=7)], slices=[one], version=f"590.4{slot}")
        assert json.loads(server.ask("gpudibs.snapshot()")) == sim.json("snapshot")


def test_a_hung_gpu_costs_one_reader_and_hangs_nobody(sim):
    leaky(sim, [gpu(), gpu()])
    server = Server(sim, env={"GPUDIBS_DRIVER_TIMEOUT": "1"})
    leaky(sim, [gpu(delay={"nvmlDeviceGetFieldValues": HANG}), gpu()])
    assert server.ask("[gpudibs.pick().picked[0].index for _ in range(5)]") == [1] * 5
    assert starts(sim) == [server.pid, server.pid, *server.workers()]


def test_a_reader_that_is_killed_or_stopped_is_replaced(sim):
    server = Server(sim, env={"GPUDIBS_DRIVER_TIMEOUT": "0.5"})
    assert server.ask(FREE) == USABLE
    os.kill(*server.workers(), signal.SIGKILL)
    assert server.ask(FREE) == USABLE
    os.kill(*server.workers(), signal.SIGSTOP)
    assert server.ask(FREE) == USABLE
    os.kill(*server.workers(), signal.SIGSTOP)
    assert "did not answer" in server.ask("len(gpudibs.devices())")
    assert server.ask(FREE) == USABLE


def test_a_program_that_has_nvml_open_needs_a_reader_only_to_poll_memory(sim):
    server = Server(sim)
    assert server.ask("__import__('ctypes').CDLL('libnvidia-ml.so.1').nvmlInit_v2()") == 0
    assert server.ask("[len(gpudibs.devices()) for _ in range(3)]") == [8] * 3
    assert sim.readers() == []
    assert [server.ask(FREE) for _ in range(3)] == [USABLE] * 3
    assert sim.readers() != []


def test_a_forked_child_and_threads_get_their_own_answers(sim):
    sim.set(used(1, 2, 3, 4), log=None)
    sim.python(f"""
        import os
        from concurrent.futures import ThreadPoolExecutor

        def poll(ordinal):
            free = {{gpudibs.memory_pressure(ordinal).memory_info.free_bytes for _ in range(30)}}
            return free == {{{USABLE} - (ordinal + 1) * {GIB}}}

        assert poll(0)
        if (child := os.fork()) == 0:
            os._exit(0 if poll(1) else 1)
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(poll, range(4)))
        assert os.waitpid(child, 0)[1] == 0
    """)


def test_a_job_that_waited_has_no_child(sim):
    sim.set(used(70))
    waiter = sim.waiting()
    eventually(lambda: sim.readings(waiter.pid) > 2)
    first_readers = set(sim.readers())
    assert first_readers
    sim.set(used(0))
    assert waiter.gpus() == "0"
    assert children(waiter.pid) == []
    eventually(lambda: not first_readers & set(sim.readers()))


def test_a_program_that_holds_a_claim_has_only_the_children_that_it_started(sim):
    sim.set([gpu()])
    holder = sim.start_python("""
        import os, subprocess
        with gpudibs.claim():
            worker = subprocess.Popen(["cat"])
            print("started")
            assert os.wait()[0] == worker.pid
            try:
                os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                print("no other child")
    """)
    assert holder.stdout.readline() == "started\n"
    sim.set([gpu(remap_pending=1)])  # so the process that has NVML open exits after each reading
    sim.await_readings(holder.pid, 3)
    assert holder.communicate()[0] == "no other child\n"
    eventually(lambda: not sim.readers())


def test_a_supervisors_reader_is_no_part_of_its_job(sim):
    leaky(sim, [gpu()])
    job = sim.out("submit", "--", "sh", "-c", "echo $PPID >supervisor; until [ -e go ]; do sleep 0.02; done")
    supervisor = int(eventually(lambda: lines_of(sim, "supervisor"))[0])
    eventually(lambda: sim.readings(supervisor) > 2)
    (sim.folder / "go").touch()
    sim.run("wait", job)
    assert "gpudibs-reader" not in sim.out("jobs", "--json")


def test_a_watch_rests_ten_times_as_long_as_a_reading_took(sim):
    sim.set([gpu()], delay={"nvmlDeviceGetMigMode": 100_000})
    watcher = sim.start("status", "--watch", "--json", "--interval", "1ms")
    times = [json.loads(watcher.stdout.readline())["time"] for _ in range(3)]
    assert times[2] - times[1] >= 1


def persistence_notes(sim, **options):
    findings = sim.json("doctor", **options)["findings"]
    return [one for one in findings if "persistence mode" in one["evidence"]]


def test_doctor_notes_that_persistence_is_off_on_a_shared_server(sim):
    sim.set([gpu(persistence=0), gpu(), gpu(persistence=0), gpu(fail={"nvmlDeviceGetPersistenceMode": 3})])
    (note,) = persistence_notes(sim)
    assert (note["severity"], "GPU 0, 2," in note["evidence"]) == ("note", True)
    assert "nvidia-persistenced" in note["remedy"]
    sim.set([gpu(), gpu()])
    assert persistence_notes(sim) == []


def test_a_machine_with_one_gpu_is_shared_only_if_it_has_house_rules(sim):
    sim.set([gpu(persistence=0)])
    assert persistence_notes(sim) == []
    (sim.folder / "site").write_text("{}")
    assert len(persistence_notes(sim, env={"GPUDIBS_SITE": "site"})) == 1
