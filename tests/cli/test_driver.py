"""The live probe, through the real loader."""

import os
import shutil
import signal
import sys
import time

import pytest
from simulator import (
    BUILD,
    GIB,
    HANG,
    LOST,
    MIB,
    MISMATCH,
    NO_PERMISSION,
    NOT_LOADED,
    ROOT,
    UNKNOWN,
    USABLE,
    eventually,
    gpu,
    used,
    uuid,
)

MEMINFO = {"proc/meminfo": f"MemTotal: {128 * MIB} kB\nMemFree: 1024 kB\nMemAvailable: {100 * MIB} kB\n"}
NO_MEMORY = {"total": None, "reserved": None}


def test_every_reading(sim):
    sim.set(
        [gpu(used=GIB, utilization=7, power=123_450, temperature=41)],
        processes=[{"on": uuid(0), "pid": 77, "memory": GIB}],
    )
    snapshot = sim.json("snapshot")
    assert snapshot["driver"] == {"version": "580.65.06", "cuda": "13.0"}
    expected = {
        "index": 0,
        "uuid": uuid(0),
        "vendor": "nvidia",
        "name": "NVIDIA H100 80GB HBM3",
        "pci_bus_id": "00000000:01:00.0",
        "compute_capability": "9.0",
        # what the driver reserves is not "used".
        "memory": {
            "total": 81559 * MIB,
            "free": USABLE - GIB,
            "used": GIB,
            "reserved": 479 * MIB,
            "unified": False,
            "cache": None,
        },
        "utilization": 7,
        "power": 123.45,
        "temperature": 41,
        "problems": [],
        "processes": [{"pid": 77, "type": "compute", "memory": GIB}],
        "slices": [],
    }
    assert {key: snapshot["devices"][0][key] for key in expected} == expected


def test_a_pick_by_memory_asks_little(sim):
    sim.set(used(9, 8, 7, 1, 2, 3, 4, 5))
    assert sim.out("pick") == "3"
    functions = [function for _, function in sim.calls()]
    assert 8 < len(functions) <= 72
    assert not [
        name for name in functions if "Process" in name or "Utilization" in name or name.startswith("cu")
    ]


def test_an_old_driver_lacks_symbols(sim):
    missing = "nvmlDeviceGetMemoryInfo_v2,nvmlDeviceGetTemperatureV,nvmlDeviceGetMigMode,nvmlDeviceGetFieldValues,nvmlDeviceGetPowerUsage"
    sim.set(used(2), missing=missing)
    (device,) = sim.json("snapshot")["devices"]
    assert (device["memory"]["free"], device["memory"]["reserved"]) == (USABLE - 2 * GIB, None)
    assert (device["temperature"], device["power"], device["problems"]) == (30, None, [])


def test_memory_v2_can_be_there_and_fail(sim):
    sim.set([gpu(fail={"nvmlDeviceGetMemoryInfo_v2": UNKNOWN})])
    assert sim.out("pick", "--mem", "70G") == "0"


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"fail": {"*": LOST}}, "fallen off the bus"),
        ({"fail": {"*": UNKNOWN}}, "may be lost"),
        (
            {"fail": {"nvmlDeviceGetMemoryInfo_v2": LOST, "nvmlDeviceGetMemoryInfo": LOST}},
            "fallen off the bus",
        ),
        ({"recovery": 1}, "needs a reset"),
        ({"remap_failure": 1}, "could not be remapped"),
        ({"delay": {"*": HANG}}, "hung"),
        ({"delay": {"nvmlDeviceGetFieldValues": HANG}}, "hung"),
    ],
)
def test_a_fault_stays_with_its_gpu(sim, fault, words):
    sim.set([gpu(used=5 * GIB), gpu(**fault), gpu(used=3 * GIB), gpu(used=4 * GIB)])
    env = {"GPUDIBS_DRIVER_TIMEOUT": "3"}
    decision = sim.json("pick", env=env)
    assert [one["index"] for one in decision["picked"]] == [2]
    assert decision["passed_over"][1]["reason"] == "faulty"
    assert words in decision["passed_over"][1]["detail"]
    assert sim.out("pick", env=env) == uuid(2)  # CUDA may skip the sick GPU, so numbers after it are in doubt


def test_a_gpu_can_be_lost_while_its_processes_are_listed(sim):
    sim.set([gpu(), gpu(fail={"nvmlDeviceGetComputeRunningProcesses_v2": LOST})])
    assert sim.reasons("--idle") == {1: "faulty"}


def test_graphics_processes_that_are_listed_under_one_pid_all_count(sim):
    hidden = [{"on": uuid(0), "pid": pid, "listed_pid": 7, "memory": GIB, "graphics": 1} for pid in (8, 9)]
    sim.set([gpu(used=2 * GIB)], processes=hidden)
    assert len(sim.json("snapshot")["devices"][0]["processes"]) == 2


def test_a_hung_gpu_is_named_while_it_is_waited_for(sim):
    sim.set([gpu(), gpu(delay={"*": HANG})])
    result = sim.run("pick", env={"GPUDIBS_DRIVER_TIMEOUT": "4"})
    assert (result.stdout, result.stderr) == ("0\n", "gpudibs: waiting for GPU 1 to answer\n")


def test_opening_a_gpu_may_take_longer_than_reading_it(sim):
    sim.set([gpu(used=GIB), gpu(delay={"nvmlDeviceGetHandleByIndex_v2": 6_000_000})])
    assert sim.out("pick") == "1"


@pytest.mark.parametrize("function", ["*", "nvmlDeviceGetMemoryInfo_v2"])
def test_five_hung_gpus_do_not_hide_a_sixth(sim, function):
    sim.set([gpu(delay={function: HANG})] * 5 + [gpu()])
    assert sim.out("pick", env={"GPUDIBS_DRIVER_TIMEOUT": "1"}) == uuid(5)


def test_a_driver_that_never_stops(sim):
    sim.set([gpu()], delay={"nvmlShutdown": HANG})
    assert sim.evaluate("[gpudibs.auto_cuda(), gpudibs.auto_cuda()]") == (["cuda:0"] * 2, [])


def test_a_slow_shutdown_makes_up_for_those_that_it_kept_back(sim):
    sim.set([gpu()], delay={"nvmlShutdown": 2_000_000})
    script = "gpudibs.auto_cuda(); gpudibs.auto_cuda(); input()"
    sim.start_python(script, env={"GPUDIBS_DRIVER_TIMEOUT": "1"})
    eventually(lambda: [function for _, function in sim.calls()].count("nvmlShutdown") == 2)


def test_a_longer_timeout_gives_readings_longer_too(sim):
    sim.set([gpu(delay={"nvmlDeviceGetMigMode": 6_000_000})])
    assert sim.out("pick", env={"GPUDIBS_DRIVER_TIMEOUT": "2m"}) == "0"


def stop_for_a_while(process):
    os.killpg(process.pid, signal.SIGSTOP)
    time.sleep(3.2)
    os.killpg(process.pid, signal.SIGCONT)


def test_time_spent_stopped_is_not_held_against_the_driver(sim):
    sim.set([gpu(delay={"*": 50_000})])
    process = sim.start("pick", env={"GPUDIBS_DRIVER_TIMEOUT": "3"})
    eventually(lambda: any("HandleByIndex" in function for _, function in sim.calls()))
    stop_for_a_while(process)
    assert process.communicate()[0] == "0\n"


def test_a_driver_that_never_starts(sim):
    sim.set([gpu()], delay={"nvmlInit_v2": HANG})
    assert (
        "did not answer within 0.3s" in sim.run("pick", code=3, env={"GPUDIBS_DRIVER_TIMEOUT": "0.3"}).stderr
    )


@pytest.mark.parametrize(
    ("status", "words"), [(MISMATCH, "version mismatch"), (NOT_LOADED, "modprobe"), (UNKNOWN, "container")]
)
def test_a_broken_driver_is_not_no_gpu(sim, status, words):
    sim.set([gpu()], fail={"nvmlInit_v2": status})
    assert words in sim.run("pick", code=3).stderr
    fallen_back = sim.run("pick", "--fallback", "--format", "device")
    assert fallen_back.stdout == "cpu\n"
    assert words in fallen_back.stderr


def test_a_watch_shows_no_stale_reading(sim):
    sim.set([gpu()])
    watcher = sim.start("status", "--watch", "--json", "--interval", "20ms")
    assert all(uuid(0) in watcher.stdout.readline() for _ in range(3))
    sim.set([gpu(fail={"*": UNKNOWN})])
    assert "Unknown Error" in watcher.stderr.readline()


def open_sessions(sim, pid):
    calls = sim.calls()
    return calls.count((pid, "nvmlInit_v2")) - calls.count((pid, "nvmlShutdown"))


@pytest.mark.parametrize("use", ["auto_cuda()", "claim()", "memory_pressure(0), gpudibs.memory_pressure(0)"])
def test_a_program_lets_go_of_nvml_between_uses(sim, use):
    program = sim.start_python(f"kept = gpudibs.{use}; print(); input()")
    assert program.stdout.readline()
    assert (program.pid, "nvmlInit_v2") in sim.calls()
    assert open_sessions(sim, program.pid) == 0


def test_nvml_is_let_go_once_a_hung_call_returns(sim):
    sim.set([gpu(), gpu(delay={"nvmlDeviceGetFieldValues": 2_000_000})])
    program = sim.start_python("print(gpudibs.auto_cuda()); input()", env={"GPUDIBS_DRIVER_TIMEOUT": "1"})
    assert program.stdout.readline() == "cuda:0\n"
    eventually(lambda: (program.pid, "nvmlShutdown") in sim.calls())
    assert [function for pid, function in sim.calls() if pid == program.pid][-1] == "nvmlShutdown"


def pci(address, vendor, kind):
    return {f"sys/bus/pci/devices/{address}/vendor": vendor, f"sys/bus/pci/devices/{address}/class": kind}


@pytest.mark.parametrize(
    ("more", "code"),
    [({}, 1), (pci("b", "0x10de", "0x020700"), 1), (pci("b", "0x10de", "0x030200"), 3), ({"dev/dxg": ""}, 3)],
    ids=["no card", "a network card", "a GPU", "WSL2"],
)
def test_libraries_on_a_node_with_no_card_are_no_gpu(sim, more, code):
    sim.set([], fail={"nvmlInit_v2": NOT_LOADED})
    sim.write_system(pci("a", "0x1a03", "0x030000") | more)
    (sim.folder / "nvidia-smi").write_text("#!/bin/sh\necho 'NVML: Driver Not Loaded'; exit 9\n")
    (sim.folder / "nvidia-smi").chmod(0o755)
    message = sim.run("pick", code=code, env={"PATH": f"{sim.folder}:{sim.env['PATH']}"}).stderr
    assert ("no NVIDIA GPU is on the PCI bus" if code == 1 else "modprobe") in message


def test_a_name_that_is_not_text(sim):
    sim.set([gpu(name="\udcf8\x1b[2JRTX")])
    assert sim.json("snapshot")["devices"][0]["name"] == "\ufffd\ufffd[2JRTX"
    assert "\x1b" not in sim.out("status")
    assert sim.evaluate("gpudibs.devices()[0].name")[0].endswith("RTX")


V2 = "nvmlDeviceGetComputeRunningProcesses_v2"


@pytest.mark.parametrize(
    "driver",
    [
        {},
        {"missing": V2},
        {"missing": f"{V2},nvmlDeviceGetComputeRunningProcesses_v3"},
        {"missing": f"{V2},nvmlDeviceGetRunningProcessDetailList", "process_size": 32},
    ],
    ids=["v2", "v3", "v1", "early R535"],
)
def test_each_layout_of_the_process_list(sim, driver):
    processes = [{"pid": pid, "memory": pid * MIB} for pid in range(1, 101)]
    sim.set([gpu()], processes=[one | {"on": uuid(0)} for one in processes], **driver)
    assert sim.json("snapshot")["devices"][0]["processes"] == [one | {"type": "compute"} for one in processes]


def test_a_stub_is_recognised(sim):
    shutil.copytree(BUILD / "sim", sim.folder / "stubs")
    sim.set([gpu()], fail={"nvmlInit_v2": NOT_LOADED})
    assert (
        "stubs/libnvidia-ml.so.1 is the CUDA toolkit's stub"
        in sim.run("pick", code=1, env={"LD_LIBRARY_PATH": str(sim.folder / "stubs")}).stderr
    )


@pytest.mark.parametrize("memory", [NO_MEMORY, {"total": 0, "reserved": 0}], ids=["unsupported", "zero"])
@pytest.mark.parametrize("name", ["NVIDIA GB10", "Orin (nvgpu)"])
def test_unified_memory_is_the_hosts_available_memory(sim, name, memory):
    sim.write_system(MEMINFO)
    sim.set([gpu(name=name, **memory)])
    assert (
        sim.json("pick", "--mem", "90G", "--idle")["picked"][0]["detail"] == "100.0 GiB free (unified memory)"
    )
    assert "unified memory" in sim.out("status")


def test_unknown_memory_is_not_unified(sim):
    sim.write_system(MEMINFO)
    sim.set([gpu(**NO_MEMORY), gpu(used=79 * GIB)])
    assert sim.out("pick", "-n", "2") == "1,0"
    assert sim.reasons("--mem", "1M") == {0: "memory"}


def test_a_jetson_with_a_stub_for_nvml(sim):
    tree = "sys/firmware/devicetree/base"
    sim.write_system(MEMINFO | {"sys/devices/soc0/family": "Tegra\n", "dev/nvhost-gpu": ""})
    sim.write_system(
        {
            f"{tree}/model": "NVIDIA Jetson Xavier NX\0",
            f"{tree}/compatible": "nvidia,p3668\0nvidia,tegra194\0",
        }
    )
    sim.set([gpu()], fail={"nvmlInit_v2": NOT_LOADED})
    assert sim.out("pick", "--format", "device", "--min-capability", "7.2", "--mem", "8G") == "cuda:0"


def test_wsl_gives_no_process_memory(sim):
    sim.write_system({"dev/dxg": ""})
    sim.set([gpu(used=2 * GIB, display=None)], processes=[{"on": uuid(0), "pid": 9, "graphics": 1}])
    assert sim.json("snapshot")["devices"][0]["processes"][0]["memory"] is None
    assert sim.out("pick", "--idle") == "0"  # the memory is the Windows desktop's
    sim.allocate(0, os.getpid(), None)
    assert sim.reasons("--idle") == {0: "busy"}  # or else that job's


def test_no_listed_process_is_not_idle(sim):
    sim.set(used(30))
    assert sim.reasons("--idle") == {0: "busy"}
    assert "(not listed)" in sim.out("status")


def test_a_hosts_pid_is_not_named_from_a_containers_proc(sim):
    contain = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if sim.execute([*contain, "true"], code=None).returncode != 0:
        pytest.skip("this machine allows no PID namespace")
    sim.set(used(5), processes=[{"on": uuid(0), "pid": 1, "memory": GIB}])
    assert '"name": null' in sim.execute([*contain, "sh", "-c", "gpudibs status --json; true"]).stdout


def test_status_names_processes_and_a_snapshot_does_not(sim):
    process = sim.spawn(
        [sys.executable, "-c", "import ctypes; ctypes.CDLL('libcuda.so.1'); print(flush=True); input()"]
    )
    process.stdout.readline()
    sim.allocate(0, process.pid, GIB)
    assert sim.json("status")["devices"][0]["processes"][0]["name"].startswith("python")
    assert set(sim.json("snapshot")["devices"][0]["processes"][0]) == {"pid", "type", "memory"}


def test_compute_modes(sim):
    sim.set(
        [gpu(mode=3), gpu(mode=2), gpu(mode=3, used=GIB // 10)],
        processes=[{"on": uuid(0), "pid": os.getpid(), "memory": 1}],
    )
    assert sim.reasons() == {0: "unavailable", 1: "unavailable"}


def test_a_forbidden_gpu_takes_no_number(sim):
    sim.set([gpu(fail={"*": NO_PERMISSION}), gpu()])
    assert sim.reasons() == {0: "hidden"}
    assert [sim.out("pick", "--format", form) for form in ("visible", "index", "uuid")] == ["0", "1", uuid(1)]


def mig_machine(sim, **driver):
    parent = gpu(
        mig_slots=7,
        utilization=None,
        fail={"nvmlDeviceGetMemoryInfo_v2": NO_PERMISSION, "nvmlDeviceGetMemoryInfo": NO_PERMISSION},
    )
    slices = [
        {
            "gpu": 0,
            "slot": slot,
            "uuid": uuid(10 + slot, "MIG"),
            "name": "H100 MIG 1g",
            "total": size * GIB,
            "gi": slot,
            "ci": 0,
        }
        for slot, size in ((0, 10), (3, 40))
    ]
    sim.set([parent], slices=slices, **driver)


def test_slices_are_the_candidates(sim):
    mig_machine(sim)
    assert sim.out("pick") == uuid(13, "MIG")
    assert sim.out("pick", "-n", "all", "--format", "index") == "0:3,0:0"
    assert sim.out("pick", "--format", "device") == "cuda:1"
    assert sim.out("pick", "--format", "device", env={"CUDA_VISIBLE_DEVICES": uuid(10, "MIG")}) == "cuda:0"
    assert [one["utilization"] for one in sim.json("snapshot")["devices"][0]["slices"]] == [None, None]


def test_an_older_driver_gives_a_job_one_slice(sim):
    mig_machine(sim, version="535.54.03")
    assert "only one MIG slice" in sim.run("pick", "-n", "2", code=1).stderr


@pytest.fixture
def only_smi(sim):
    """Puts a script on PATH as nvidia-smi, on a machine with no NVML."""
    sim.remove_driver()
    if sim.json("snapshot")["devices"]:
        pytest.skip("this machine has a real NVML, which comes before nvidia-smi")
    sim.env["PATH"] = f"{sim.folder}:{sim.env['PATH']}"

    def install(script):
        (sim.folder / "nvidia-smi").write_text(f"#!/bin/sh\ncd {ROOT}/tests/data\n{script}\n")
        (sim.folder / "nvidia-smi").chmod(0o755)

    return install


@pytest.mark.usefixtures("only_smi")
def test_no_driver_at_all(sim):
    assert "no NVIDIA driver is installed" in sim.run("pick", code=1).stderr
    assert "--demo" in sim.out()


def test_nvidia_smi_stands_in_and_may_refuse_a_field(sim, only_smi):
    only_smi(
        """[ "$1" = -q ] && exec cat two-gpus.xml; echo 'Field "compute_cap" is not a valid field to query.'; exit 2"""
    )
    assert sim.out("pick") == "1"
    assert [one["compute_capability"] for one in sim.json("snapshot")["devices"]] == [None, None]


def test_nvidia_smi_has_the_same_deadline(sim, only_smi):
    only_smi("exec sleep 600")
    assert (
        "nvidia-smi did not answer" in sim.run("pick", code=3, env={"GPUDIBS_DRIVER_TIMEOUT": "0.3"}).stderr
    )


def test_time_spent_stopped_is_not_held_against_nvidia_smi(sim, only_smi):
    only_smi(f"touch {sim.folder}/asked; sleep 0.2; sleep 0.2; cat two-gpus.xml")
    process = sim.start("pick", env={"GPUDIBS_DRIVER_TIMEOUT": "3"})
    eventually((sim.folder / "asked").exists)
    stop_for_a_while(process)
    assert process.wait() == 0, process.stderr.read()


def test_nvidia_smi_reports_a_broken_driver(sim, only_smi):
    only_smi("echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18")
    assert "version mismatch" in sim.run("pick", code=3).stderr
