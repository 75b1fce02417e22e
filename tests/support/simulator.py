"""A simulated machine for the real command and the real package. tests/sim/scenario.h gives the fields."""

import contextlib
import json
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
import schemas

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUDIBS_BUILD", ROOT / "build/dev"))
EMULATED = BUILD.name == "emulated"
# The variables by which `make coverage` measures the processes that tests start.
COVERAGE = {name: value for name, value in os.environ.items() if name.startswith(("COVERAGE_", "GCOV_"))}
MIB = 2**20
GIB = 2**30
HANG = -1
PATIENCE = 90  # seconds after which a wait counts as a hang; a busy disk can stall a process for long

# NVML's statuses.
NOT_SUPPORTED, NO_PERMISSION, NOT_LOADED, LOST, MISMATCH, UNKNOWN = 3, 4, 9, 15, 18, 999

H100 = {
    "name": "NVIDIA H100 80GB HBM3",
    "total": 81559 * MIB,
    "reserved": 479 * MIB,
    "utilization": 0,
    "power": 70_000,
    "power_limit": 700_000,
    "temperature": 30,
    "major": 9,
    "minor": 0,
    "mode": 0,
    "display": 0,
    "recovery": 0,
}
USABLE = H100["total"] - H100["reserved"]


def uuid(index, kind="GPU"):
    return f"{kind}-{(index + 1) * 0x9E3779B1 % 2**32:08x}-aaaa-bbbb-cccc-{index:012x}"


def gpu(fail=None, delay=None, **fields):
    """An idle H100 with these changes; None removes a reading. `fail` and `delay` are by function."""
    rules = {f"fail.{name}": status for name, status in (fail or {}).items()}
    rules |= {f"delay.{name}": micros for name, micros in (delay or {}).items()}
    return H100 | fields | rules


def used(*gibibytes):
    return [gpu(used=int(amount * GIB)) for amount in gibibytes]


def line(kind, fields):
    return (
        kind + "\t" + "".join(f"{key}={value}\t" for key, value in fields.items() if value is not None) + "\n"
    )


def eventually(condition, seconds=PATIENCE):
    """Waits for what another process is about to do. The limit only turns a hang into a failure."""
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.01)
    return result


def about_then(value):
    """Equal to the same JSON from another process, which may turn an uptime into a time 1 ms off."""
    if isinstance(value, dict):
        return {key: about_then(one) for key, one in value.items()}
    if isinstance(value, list):
        return [about_then(one) for one in value]
    return pytest.approx(value, abs=0.0025, rel=0) if isinstance(value, float) else value


def is_alive(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def send(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(int(pid), number)


def kill_at_once(pids, number=signal.SIGKILL):
    """None of them can act between the first signal and the last."""
    for each in (signal.SIGSTOP, number, signal.SIGCONT):
        send(pids, each)


def not_under_qemu(why):
    return pytest.mark.skipif(EMULATED, reason=f"not under qemu: {why}")


def python_script(source):
    if not (BUILD / "python").exists():
        pytest.skip("this build has no Python package")
    return "import gpudibs\n" + textwrap.dedent(source)


def user(name):
    return {"env": {"GPUDIBS_USER": name}}


class Job:
    def __init__(self, sim, process):
        self.sim = sim
        self.process = process
        self.pid = process.pid
        self.granted = None

    def gpus(self, seconds=PATIENCE):
        """Its mask once it has started, or None if it has not within that time."""
        if self.granted is None and select.select([self.process.stdout], [], [], seconds)[0]:
            line = self.process.stdout.readline()
            assert line, self.process.stderr.read()
            self.granted = line.strip()
        return self.granted

    def waits(self):
        """True once its ticket is in the queue, and False if it starts instead."""
        eventually(lambda: self.gpus(0) is not None or self.pid in self.sim.queued_pids())
        return self.granted is None

    def keeps_waiting(self):
        """Whether it waits after it has judged the machine afresh. It must be the head of its user's queue."""
        later = self.sim.readings(self.pid) + 2  # the second begins after the first has been judged
        eventually(lambda: self.gpus(0) is not None or self.sim.readings(self.pid) >= later)
        return self.waits()

    def end(self):
        self.process.kill()
        self.process.wait()


class Simulator:
    def __init__(self, folder, build=BUILD, claims=None):
        self.folder = Path(folder)
        self.scenario = self.folder / "scenario"
        self.log = self.folder / "calls"
        self.claims = Path(claims or self.folder / "claims")
        self.sysroot = self.folder / "sysroot"
        self.sysroot.mkdir(exist_ok=True)
        self.command = str(build / "bin/gpudibs")
        self.started = []
        self.env = {
            "PATH": f"{build}/bin:/usr/bin:/bin",
            "HOME": str(self.folder),
            "LD_LIBRARY_PATH": str(build / "sim"),
            "PYTHONPATH": str(build / "python"),
            "PYTHONDONTWRITEBYTECODE": "1",
            "SIM_SCENARIO": str(self.scenario),
            "GPUDIBS_DIR": str(self.claims),
            "GPUDIBS_SYSROOT": str(self.sysroot),
        } | COVERAGE
        self.set([gpu()] * 8)

    def set(self, gpus, slices=(), processes=(), fail=None, delay=None, **driver):
        fields = {"version": "580.65.06", "cuda": 13000, "log": self.log} | driver
        fields |= {f"fail.{name}": status for name, status in (fail or {}).items()}
        fields |= {f"delay.{name}": micros for name, micros in (delay or {}).items()}
        text = line("driver", fields)
        text += "".join(line("gpu", {"uuid": uuid(index)} | one) for index, one in enumerate(gpus))
        text += "".join(line("slice", one) for one in slices)
        text += "".join(line("process", one) for one in processes)
        fresh = self.scenario.with_suffix(".new")
        fresh.write_bytes(text.encode(errors="surrogateescape"))
        fresh.replace(self.scenario)

    def allocate(self, index, pid, memory, **fields):
        """Gives a live process memory on a GPU, until it ends."""
        with self.scenario.open("a") as scenario:
            scenario.write(
                line("process", {"on": uuid(index), "pid": pid, "memory": memory, "alive": 1} | fields)
            )

    def write_system(self, files):
        for path, content in files.items():
            (self.sysroot / path).parent.mkdir(parents=True, exist_ok=True)
            (self.sysroot / path).write_text(content)

    def plant(self, packed):
        """Writes a tree of system files that `tail -n+1` has packed into one."""
        parts = re.split(r"^==> (.*) <==\n", packed.read_text(), flags=re.M)
        self.write_system(dict(zip(parts[1::2], parts[2::2], strict=True)))

    def remove_driver(self):
        del self.env["LD_LIBRARY_PATH"]

    def renamed_command(self, impostor=None):
        """A copy of the command under another name. The script `impostor` is the `gpudibs` beside it, if any."""
        if impostor:
            (self.folder / "gpudibs").write_text(impostor)
            (self.folder / "gpudibs").chmod(0o755)
        return str(shutil.copy(self.command, self.folder / "renamed"))

    def break_driver_for(self, pid, readings):
        """Makes the only GPU's memory unreadable, and returns once `pid` has tried that often."""
        self.set([gpu(fail={"nvmlDeviceGetMemoryInfo_v2": UNKNOWN, "nvmlDeviceGetMemoryInfo": UNKNOWN})])
        self.log.unlink()
        eventually(lambda: self.calls().count((pid, "nvmlDeviceGetMemoryInfo_v2")) >= readings)

    def calls(self):
        """(pid, function) for each call into the driver."""
        text = self.log.read_text() if self.log.exists() else ""
        *lines, _unfinished = text.split(
            "\n"
        )  # a line that spans two pages can be read while it is half written
        return [(int(pid), function) for pid, function in map(str.split, lines)]

    def readings(self, pid):
        """How often the process has begun to read the machine."""
        return self.calls().count((pid, "nvmlDeviceGetCount_v2"))

    def await_readings(self, pid, count):
        """Returns once the process has begun to read the machine `count` more times."""
        later = self.readings(pid) + count
        eventually(lambda: self.readings(pid) >= later)

    def skip_clock(self, seconds):
        """Moves the clocks of all that is started after the first call to `seconds` ahead of the real ones."""
        step = self.folder / "step"
        self.env |= {
            "LD_PRELOAD": str(BUILD / "sim/libclock_step.so"),
            "SIM_CLOCK_STEP": str(step),
            "SIM_CLOCK_SKIP": "1",
        }
        step.with_suffix(".new").write_text(str(seconds))
        step.with_suffix(".new").replace(step)

    def execute(self, arguments, code=0, env=None, **options):
        options = {"cwd": self.folder, "timeout": 120, "encoding": "utf-8"} | options
        result = subprocess.run(
            list(map(str, arguments)), env=self.env | (env or {}), capture_output=True, **options
        )
        assert code is None or result.returncode == code, (
            f"exit {result.returncode}\n{result.stdout}\n{result.stderr}"
        )
        return result

    def run(self, *arguments, **options):
        return self.execute([self.command, *arguments], **options)

    def out(self, *arguments, **options):
        return self.run(*arguments, **options).stdout.removesuffix("\n")

    def json(self, *arguments, **options):
        """A command's JSON, which must fit its published schema."""
        return schemas.parse(arguments[0], self.out(arguments[0], "--json", *arguments[1:], **options))

    def reasons(self, *arguments, **options):
        decision = self.json("pick", *arguments, code=None, **options)
        return {one["index"]: one["reason"] for one in decision["passed_over"]}

    def warnings_of_doctor(self, *arguments, **options):
        findings = self.json("doctor", *arguments, **options)["findings"]
        return [
            f"{one['evidence']} -> {one['remedy']}"
            for one in findings
            if one["severity"] in ("warning", "error")
        ]

    def python(self, source, **options):
        """Runs a script in a fresh interpreter that has imported gpudibs. A warning is an error."""
        script = python_script(source)
        return self.execute([sys.executable, "-W", "error", "-c", script], **options)

    def evaluate(self, expression, **options):
        """The value of an expression, and the texts of its warnings."""
        script = f"""
            import json, warnings
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                value = {expression}
            print(json.dumps([value, [str(one.message) for one in caught]]))
        """
        return tuple(json.loads(self.python(script, **options).stdout))

    def spawn(self, arguments, env=None, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        options = pipes | {"cwd": self.folder, "encoding": "utf-8", "start_new_session": True} | options
        self.started.append(
            subprocess.Popen(list(map(str, arguments)), env=self.env | (env or {}), **options)
        )
        return self.started[-1]

    def start(self, *arguments, **options):
        return self.spawn([self.command, *arguments], **options)

    def start_python(self, source, **options):
        return self.spawn([sys.executable, "-u", "-c", python_script(source)], **options)

    def job(self, *request, **options):
        """Starts a `run` whose job lasts until it is ended."""
        script = 'echo "$CUDA_VISIBLE_DEVICES"; exec cat'
        return Job(self, self.start("run", *request, "--", "sh", "-c", script, **options))

    def running(self, *request, **options):
        job = self.job(*request, **options)
        assert job.gpus() is not None, self.out("status")
        return job

    def waiting(self, *request, **options):
        job = self.job(*request, **options)
        eventually(lambda: job.pid in self.queued_pids())
        return job

    def queued_pids(self):
        return [one["pid"] for one in self.json("status")["queue"]]

    def held(self):
        return self.json("status")["claims"]

    def helpers(self, name):
        """The pids of this machine's processes that have this name in `ps`."""
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                is_one = (folder / "comm").read_text() == f"{name}\n"
                if is_one and bytes(self.claims) in (folder / "environ").read_bytes():
                    found.append(int(folder.name))
        return found

    def supervisors(self):
        return self.helpers("gpudibs-superv")

    def readers(self):
        """The helpers that read the driver for other processes, with their workers."""
        return self.helpers("gpudibs-reader")

    def on_terminal(self, *arguments, env=None, stop_at=None):
        """What the command draws on an 80-column terminal, until it ends or has drawn `stop_at`."""
        ours, theirs = os.openpty()
        process = self.start(*arguments, env=env, stdout=theirs, stderr=theirs)
        os.close(theirs)
        drawn = b""
        with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
            while not (stop_at and stop_at(drawn.decode(errors="replace"))):
                drawn += terminal.read(65536)
        process.kill()
        return drawn.decode(errors="replace")

    def stop_all(self):
        for job in self.folder.glob(".local/state/gpudibs/*/*.job"):
            job.chmod(0o400)  # cancels it
        for process in self.started:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            with contextlib.suppress(BrokenPipeError), process:
                pass
        for record in self.claims.glob("claim-*"):
            if record.is_file() and not record.is_symlink():
                with contextlib.suppress(FileNotFoundError):
                    record.chmod(0o444)  # ends a hold, and its supervisor
