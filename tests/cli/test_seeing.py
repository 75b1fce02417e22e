"""Who does what: labels, processes, warnings, the watch, metrics and saved hosts."""

import fcntl
import getpass
import itertools
import json
import os
import select
import signal
import socket
import struct
import termios

import pyte
import pytest
from prometheus_client.parser import text_string_to_metric_families
from simulator import GIB, eventually, gpu, not_under_qemu, user, uuid

pytestmark = not_under_qemu("a job's process is the emulator's")


def warnings(sim):
    return sim.json("status")["warnings"]


def test_processes_are_listed_with_their_claims_in_eighty_columns(sim):
    sim.set([gpu()] * 16)
    job = sim.running("-n", "16", "--label", "a very long label indeed", **user("alice"))
    for index in range(16):
        sim.allocate(index, job.pid, 30 * GIB)
    lines = sim.out("status", "--processes").splitlines()
    assert max(map(len, lines)) <= 80
    assert lines[-1].split()[:5] == ["15", str(job.pid), getpass.getuser(), "30.0", "GiB"]
    assert lines[-1].endswith("a very long…  cat")
    status = sim.json("status")
    (claim,), (process,) = status["claims"], status["devices"][0]["processes"]
    assert (claim["label"], process["claim"], status["warnings"]) == (
        "a very long label indeed",
        claim["id"],
        [],
    )
    assert process["started"] == pytest.approx(claim["since"], abs=30)
    assert "alice (a very long label indeed)" in sim.run("run", "--no-wait", "true", code=124).stderr
    assert status["host"] == socket.gethostname().split(".")[0]
    assert "host" not in json.loads(sim.out("snapshot"))


def test_a_process_on_anothers_gpu_is_named_and_its_owners_is_not(sim):
    sim.run("hold", "--during", "1h", "--only", "0", **user("alice"))
    sim.run("hold", "--during", "1h", "--only", "1")
    process = sim.spawn(["cat"])
    for index in (0, 1, 2):
        sim.allocate(index, process.pid, GIB)
    (warning,) = warnings(sim)
    assert warning.startswith(
        f"pid {process.pid} ({getpass.getuser()}, cat) is on GPU 0, which is held by claim"
    )
    assert warning in sim.run("status").stderr


def test_a_job_above_its_promise_or_outside_its_claim_is_named(sim):
    job = sim.running("--mem", "10G", **user("alice"))
    sim.allocate(0, job.pid, 10 * GIB)
    assert warnings(sim) == []
    sim.set([gpu()] * 2)
    sim.allocate(0, job.pid, 12 * GIB)
    sim.allocate(1, job.pid, GIB)
    above, outside = warnings(sim)
    assert f"of alice (sh) uses 12.0 GiB on GPU 0, above its promise of 10.0 GiB: pid {job.pid}" in above
    assert (f"pid {job.pid}" in outside, outside.endswith("it is on GPU 1")) == (True, True)


def test_the_workers_of_a_dead_job_are_named(sim):
    job = sim.start("run", "--", "sh", "-c", "sleep 300 & echo $!")
    worker = int(job.stdout.readline())
    job.wait()
    sim.allocate(0, worker, 20 * GIB)
    (warning,) = warnings(sim)
    assert (
        warning
        == f"pid {worker} ({getpass.getuser()}, sleep) was left by a job whose claim has ended, and keeps 20.0 GiB on GPU 0"
    )


def test_a_process_that_cant_be_attributed_is_accused_of_nothing(sim):
    sim.running(**user("alice"))
    sim.running("--mem", "1G", **user("alice"))
    sim.set([gpu()] * 2, processes=[{"on": uuid(n), "pid": 2**22 + 1, "memory": 9 * GIB} for n in (0, 1)])
    assert warnings(sim) == []


@pytest.mark.uninstrumented
def test_a_claim_that_has_long_been_idle_is_named_until_it_works(sim):
    sim.set([gpu()])
    sim.skip_clock(0)
    sim.run("hold", "--during", "9h", **user("alice"))
    (supervisor,) = eventually(sim.supervisors)
    earlier, seconds = sim.readings(supervisor), itertools.count()

    def has_sampled():
        sim.skip_clock(next(seconds))
        return sim.readings(supervisor) > earlier

    eventually(has_sampled)
    sim.skip_clock(7300 + next(seconds))
    (warning,) = eventually(lambda: warnings(sim))
    assert "of alice (hold) has shown no work for 2h" in warning
    sim.set([gpu(utilization=80, used=9 * GIB)])
    sim.skip_clock(7400 + next(seconds))
    eventually(lambda: warnings(sim) == [])


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_the_watch_takes_the_screen_follows_a_resize_and_gives_it_back(sim, ending):
    ours, theirs = os.openpty()
    screen, drawn = pyte.Screen(80, 24), bytearray()
    stream = pyte.ByteStream(screen)

    def resize(rows, columns):
        screen.resize(rows, columns)
        fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def shows(text):
        while select.select([ours], [], [], 0)[0]:
            piece = os.read(ours, 65536)
            drawn.extend(piece)
            stream.feed(piece)
        return text in "\n".join(screen.display)

    resize(24, 80)
    watcher = sim.start(
        "status",
        "--watch",
        "--interval",
        "1h",
        stdin=theirs,
        stdout=theirs,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY),
    )
    eventually(lambda: shows("A pick would take"))
    resize(6, 60)
    eventually(lambda: shows("more lines"))
    assert screen.display[0].startswith("8 GPUs")
    watcher.send_signal(ending)
    assert watcher.wait() == -ending
    shows("")
    assert drawn.startswith(b"\x1b[?1049h")
    assert drawn.endswith(b"\x1b[?25h\x1b[?1049l")
    assert b"\x1b[2J" not in drawn
    os.close(ours)
    os.close(theirs)


def test_prometheus_reads_the_metrics_whatever_the_names_hold(sim):
    name = 'a"b\\n{c}, d é'
    sim.set([gpu(name=name, used=GIB), gpu()])
    for _ in range(2):
        sim.running("--mem", "2G", "--only", "0", **user(name))
    sim.waiting("-n", "2", **user("line\nbreak"))
    families = {
        one.name: one.samples
        for one in text_string_to_metric_families(sim.run("status", "--prometheus").stdout)
    }
    assert all(family.startswith("gpudibs_") for family in families)
    assert (
        families["gpudibs_memory_used_bytes"][0].labels["name"],
        families["gpudibs_memory_used_bytes"][0].value,
    ) == (name, GIB)
    assert [(one.labels["user"], one.value) for one in families["gpudibs_promised_bytes"]] == [
        (name, 4 * GIB)
    ]
    assert families["gpudibs_queue_length"][0].value == 1


def test_several_saved_machines_are_one_table(sim):
    sim.set([gpu()] * 2)
    sim.running(**user("alice"))
    (sim.folder / "ada").write_text(sim.out("status", "--json"))
    rows = [line.split() for line in sim.out("status", "--from", "ada", "--from", ":demo").splitlines()]
    assert [row[:2] for row in rows[:4]] == [["HOST", "GPU"], ["ada", "0"], ["ada", "1"], [":demo", "0"]]
    assert rows[1][-2:] == ["alice", "(claimed)"]
