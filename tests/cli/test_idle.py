"""Memory that is in use, and yet no job's: the file cache, a desktop, an MPS server."""

import os
import shutil
import socket
import tempfile

import pytest
from simulator import GIB, MIB, USABLE, gpu, uuid

EXCLUSIVE = 3


def grace(sim, used, cpus="", size=79, **driver):
    sim.set([gpu(name="NVIDIA GH200 120GB", used=used * GIB, memory_node=4)], **driver)
    gibibytes = {"MemTotal": size, "MemFree": 1, "FilePages": 45, "Active(file)": 10, "Inactive(file)": 30}
    meminfo = "".join(f"Node 4 {name}:   {amount * MIB} kB\n" for name, amount in gibibytes.items())
    node = "sys/devices/system/node/node4"
    sim.write_system({f"{node}/meminfo": meminfo, f"{node}/cpulist": f"{cpus}\n"})


def test_file_cache_in_a_gpus_memory_is_free(sim):
    grace(sim, used=40)
    memory = sim.json("snapshot")["devices"][0]["memory"]
    assert (memory["used"], memory["free"], memory["cache"]) == (0, USABLE, 40 * GIB)
    assert sim.out("pick", "--idle", "--mem", "70G") == "0"
    assert "40.0 GiB of file cache" in sim.out("status")
    (finding,) = sim.warnings_of_doctor()
    assert "reclaiming it can fail" in finding
    assert "drop_caches" in finding
    assert sim.warnings_of_doctor("--from", "-", input=sim.out("snapshot")) == [finding]


@pytest.mark.parametrize("node", [{"cpus": "0-71"}, {"size": 480}, {"size": 60}], ids=str)
def test_file_cache_on_a_node_that_is_not_the_gpus_own_frees_nothing(sim, node):
    grace(sim, used=40, **node)
    memory = sim.json("snapshot")["devices"][0]["memory"]
    assert (memory["used"], memory["cache"]) == (40 * GIB, None)
    assert sim.reasons("--idle") == {0: "busy"}


def test_what_is_not_file_cache_is_still_used(sim):
    grace(sim, used=45)  # the rest is tmpfs
    assert sim.reasons("--idle") == {0: "busy"}
    grace(sim, used=40, processes=[{"on": uuid(0), "pid": 9, "memory": 30 * GIB}])  # the cache has given way
    assert sim.json("snapshot")["devices"][0]["memory"]["used"] == 30 * GIB
    sim.set([gpu(name="NVIDIA GH200 120GB", used=40 * GIB)])  # the driver manages it, and there is no node
    assert sim.reasons("--idle") == {0: "busy"}


def desktop(sim, owner, gibibytes, utilization):
    memory = int(gibibytes * GIB)
    graphics = {"on": uuid(0), "pid": 9, "memory": memory, "graphics": 1}
    processes = {
        "headless": [graphics],
        "graphics": [graphics],
        "mixed": [graphics, graphics | {"graphics": None}],
        "unlisted": [],
    }
    card = gpu(
        total=40 * GIB, reserved=0, used=memory, utilization=utilization, display=int(owner != "headless")
    )
    sim.set([card], processes=processes[owner])


@pytest.mark.parametrize("owner", ["headless", "graphics", "mixed", "unlisted"])
def test_a_desktop_may_have_only_so_much(sim, owner):
    desktop(sim, owner, 2, 12)
    assert [sim.out("pick", *request) for request in (["--idle"], ["--per-gpu", "1"])] == ["0", "0"]
    for gibibytes, utilization in (38, 100), (38, 0), (2, 100):
        desktop(sim, owner, gibibytes, utilization)
        assert sim.reasons("--idle") == {0: "busy"}
    desktop(sim, owner, 38, 100)
    assert sim.reasons("--per-gpu", "2") == {0: "memory"}


@pytest.mark.parametrize("display", [0, 1])
def test_a_desktop_and_a_job_on_windows(sim, display):
    """No process's memory is known, and a laptop's GPU has no screen."""
    browsers = [{"on": uuid(0), "pid": pid, "graphics": kind} for pid in (6, 7, 8) for kind in (None, 1)]
    sim.set([gpu(total=8 * GIB, used=2 * GIB, utilization=15, display=display)], processes=browsers)
    assert sim.out("pick", "--idle") == "0"
    assert "(graphics)" in sim.out("status")
    notebook = {"on": uuid(0), "pid": 9}
    sim.set([gpu(total=8 * GIB, used=4 * GIB, display=display)], processes=[*browsers, notebook])
    assert sim.reasons("--idle") == {0: "busy"}
    assert "unknown  pid 9" in sim.out("pressure", "--below", "90%", code=1)


def test_a_stale_load_on_an_empty_gpu_is_idle(sim):
    sim.set(
        [gpu(utilization=100, used=4 * MIB)],
        processes=[{"on": uuid(0), "pid": 9, "memory": 4 * MIB, "graphics": 1}],
    )
    assert sim.out("pick", "--idle") == "0"


def test_a_listed_process_makes_unified_memory_busy(sim):
    sim.write_system({"proc/meminfo": f"MemTotal: {128 * MIB} kB\nMemAvailable: {60 * MIB} kB\n"})
    sim.set([gpu(name="NVIDIA GB10", total=None)], processes=[{"on": uuid(0), "pid": 9, "memory": 50 * GIB}])
    assert sim.reasons("--idle") == {0: "busy"}


@pytest.mark.parametrize(("available", "reasons"), [(6, {0: "busy"}), (120, {})])
def test_so_does_full_load_where_it_is_mostly_used(sim, available, reasons):
    sim.write_system({"proc/meminfo": f"MemTotal: {128 * MIB} kB\nMemAvailable: {available * MIB} kB\n"})
    sim.set([gpu(name="NVIDIA GB10", total=None, utilization=100)])
    assert sim.reasons("--idle") == reasons


@pytest.fixture
def daemon(sim):
    """The socket of MPS's daemon, in a folder whose path is short enough for one."""
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as control,
    ):
        control.bind(f"{folder}/control")
        control.listen()
        sim.env["CUDA_MPS_PIPE_DIRECTORY"] = folder
        yield control


def serve(sim, *clients, more_gpus=0):
    program = sim.folder / "nvidia-cuda-mps-server"
    if not program.exists():
        shutil.copy("/bin/cat", program)
    server = {"pid": sim.spawn([program]).pid, "memory": 30 * MIB}
    listed = [server, *({"pid": pid, "memory": 5 * GIB, "mps": 1} for pid in clients)]
    sim.set(
        [gpu(mode=EXCLUSIVE, used=30 * MIB + 5 * GIB * len(clients)), *[gpu(mode=EXCLUSIVE)] * more_gpus],
        processes=[one | {"on": uuid(0)} for one in listed] + [server | {"on": uuid(1)}] * more_gpus,
    )


@pytest.mark.usefixtures("daemon")
def test_an_exclusive_gpu_is_shared_through_mps(sim):
    serve(sim)
    assert sim.out("pick", "--idle") == uuid(0)  # the daemon may number them otherwise
    assert [sim.running("--mem", "10G").gpus() for _ in range(2)] == [uuid(0)] * 2


def test_a_dead_daemon_is_not_reachable(sim, daemon):
    serve(sim)
    daemon.close()
    assert sim.reasons() == {0: "unavailable"}


@pytest.mark.usefixtures("daemon")
def test_clients_of_mps_are_listed(sim):
    serve(sim, os.getpid())
    assert sim.json("snapshot")["devices"][0]["processes"][1] == {
        "pid": os.getpid(),
        "type": "compute",
        "memory": 5 * GIB,
    }
    assert sim.out("pick", "--mem", "10G") == uuid(0)
    assert sim.reasons("--idle") == {0: "busy"}


@pytest.mark.usefixtures("daemon")
def test_mps_does_not_help_where_another_has_the_gpu(sim):
    other_users = sim.spawn(["cat"], user=65534, cwd="/").pid if os.geteuid() == 0 else 1
    serve(sim, other_users, more_gpus=1)
    assert sim.reasons() == {0: "unavailable", 1: "unavailable"}
    sim.set([gpu(mode=EXCLUSIVE)], processes=[{"on": uuid(0), "pid": os.getpid(), "memory": GIB}])
    assert sim.reasons() == {0: "unavailable"}
