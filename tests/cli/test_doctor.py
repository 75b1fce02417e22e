import json

import pytest
from binaries import CUBIN, fatbin, image, library
from simulator import HANG, LOST, MISMATCH, NOT_LOADED, gpu, not_under_qemu


def trouble(sim, code, *options, **env):
    """The findings that need a remedy, by area."""
    findings = [
        one
        for one in sim.json("doctor", *options, code=code, env=env)["findings"]
        if one["severity"] in ("warning", "error")
    ]
    assert all(one["evidence"] and one["remedy"] for one in findings)
    return {one["area"]: f"{one['evidence']} -> {one['remedy']}" for one in findings}


def test_a_healthy_machine(sim):
    assert trouble(sim, 0) == {}
    report = sim.out("doctor")
    assert all(area in report for area in ("driver", "devices", "mask", "environment", "claims", "toolkit"))


def test_what_would_stop_a_job(sim):
    assert "hides every GPU" in trouble(sim, 1, CUDA_VISIBLE_DEVICES="")["mask"]
    assert "Not a directory" in trouble(sim, 1, GPUDIBS_DIR=str(sim.scenario))["claims"]
    sim.set([gpu()], fail={"nvmlInit_v2": MISMATCH})
    assert "eboot" in trouble(sim, 1)["driver"]
    sim.set([])
    sim.write_system(
        {"sys/bus/pci/devices/a/vendor": "0x10de\n", "sys/bus/pci/devices/a/class": "0x030200\n"}
    )
    assert "install its driver" in trouble(sim, 1)["driver"]
    sim.write_system({".dockerenv": ""})
    assert "--gpus all" in trouble(sim, 1)["driver"]


SECURE_BOOT = "sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
BUILT = {"lib/modules/6.8.0-2/modules.dep": "updates/dkms/nvidia.ko.zst:\n"}


def add_card(sim, address, driver=None):
    card = f"sys/bus/pci/devices/{address}"
    sim.write_system({f"{card}/vendor": "0x10de\n", f"{card}/class": "0x030200\n"})
    if driver:
        sim.write_system({f"sys/bus/pci/drivers/{driver}/bind": ""})
        (sim.sysroot / card / "driver").symlink_to(f"../../drivers/{driver}")


@pytest.mark.parametrize(
    ("driver", "files", "cause", "remedy"),
    [
        ("nouveau", {}, "nouveau holds the NVIDIA card at 0000:01:00.0", "`blacklist nouveau`"),
        ("NovaCore", {}, "NovaCore holds", "`blacklist nova_core`"),
        ("vfio-pci", {}, "vfio-pci holds", "virtual machine"),
        (
            None,
            BUILT | {SECURE_BOOT: "\6\0\0\0\1", "var/lib/dkms/mok.pub": ""},
            "Secure Boot refuses",
            "mokutil --import /var/lib/dkms/mok.pub",
        ),
        (None, BUILT | {SECURE_BOOT: "\6\0\0\0\0"}, "module is not loaded", "sudo modprobe nvidia"),
        (
            None,
            {"lib/modules/6.8.0-1/modules.dep": "kernel/nvidia.ko:"},
            "not built for the running kernel, 6.8.0-2",
            "boot the kernel",
        ),
        (
            None,
            {"var/lib/dkms/nvidia/580/source": ""},
            "not built for the running kernel",
            "dkms autoinstall",
        ),
    ],
)
def test_why_the_driver_does_not_have_a_card(sim, driver, files, cause, remedy):
    sim.set([], fail={"nvmlInit_v2": NOT_LOADED})
    add_card(sim, "0000:01:00.0", driver)
    sim.write_system({"proc/sys/kernel/osrelease": "6.8.0-2\n"} | files)
    evidence, advice = trouble(sim, 1)["driver"].split(" -> ")
    assert (cause in evidence, remedy in advice) == (True, True), (evidence, advice)


def test_a_card_for_a_virtual_machine_beside_ones_that_work_is_a_warning(sim):
    add_card(sim, "0000:01:00.0", "nvidia")
    assert trouble(sim, 0) == {}
    add_card(sim, "0000:02:00.0", "vfio-pci")
    assert trouble(sim, 0)["driver"].startswith("vfio-pci holds the NVIDIA card at 0000:02:00.0,")


@pytest.mark.parametrize(
    ("gpus", "driver", "backend", "release"),
    [
        (["7.0"], "580.65.06", "cu126", "2.7.1"),
        (["9.0"], "580.65.06", "cu132", "2.16.0"),
        (["9.0", "6.1"], "580.65.06", "cu126", "2.7.1"),
        (["12.0"], "570.26", "cu128", "2.10.0"),
        (["8.0"], "470.42.01", "cu118", None),
        (["7.0", "12.0"], "580.65.06", None, None),
        (["13.0"], "650.1", None, None),
    ],
)
def test_the_build_of_torch_is_named_before_anything_is_installed(sim, gpus, driver, backend, release):
    memory = {"total": 2**35, "used": 0}
    devices = [{"index": at, "compute_capability": one, "memory": memory} for at, one in enumerate(gpus)]
    snapshot = {"format": "gpudibs-snapshot", "version": 1, "driver": {"version": driver}, "devices": devices}
    findings = sim.json("doctor", "--from", "-", input=json.dumps(snapshot))["findings"]
    (finding,) = [one for one in findings if one["area"] == "torch-build"]
    uv = f"uv pip install torch --torch-backend={backend}"
    build = {"backend": backend, "pip": release and f"pip install torch=={release}", "uv": uv}
    assert finding["torch_build"] == (backend and build)
    assert (uv in (finding["remedy"] or "")) == bool(backend)


def test_what_would_not(sim):
    sim.set([gpu(), gpu(fail={"nvmlDeviceGetMemoryInfo_v2": LOST})])
    assert set(trouble(sim, 0, CUDA_HOME="/none", SLURM_JOB_ID="4")) == {"devices", "toolkit", "environment"}


@pytest.mark.parametrize(
    ("architecture", "code", "words"),
    [(None, 0, "has no CUDA support"), (61, 1, "won't run on GPU 0"), (90, 0, "")],
)
def test_a_frameworks_code_is_judged_against_the_gpus(sim, architecture, code, words):
    sim.write_system({"torch/__init__.py": "raise SystemExit", "torch-2.9.dist-info/RECORD": ""})
    if architecture:
        library(sim, "sysroot/torch/lib/libtorch_cuda.so", fatbin(image(CUBIN, architecture)))
    found = trouble(sim, code, "--no-import", PYTHONPATH=str(sim.sysroot))
    assert f"torch 2.9 {words}" in found["torch"] if words else found == {}


def test_a_plug_in_for_a_newer_driver(sim):
    sim.set([gpu()], version="550.54.14", cuda=12040)
    sim.write_system({"jax/__init__.py": "", "jax_plugins/xla_cuda13/__init__.py": ""})
    assert "needs CUDA 13.0" in trouble(sim, 1, PYTHONPATH=str(sim.sysroot))["jax"]


@pytest.mark.parametrize("name", ["v1. old", "a; b"])
def test_a_path_is_never_cut(sim, name):
    (sim.folder / name).touch()
    (finding,) = [
        one
        for one in sim.json("doctor", code=1, env={"GPUDIBS_DIR": name})["findings"]
        if one["area"] == "claims"
    ]
    assert finding["evidence"] == f"the claims folder {sim.folder / name} can't be used: Not a directory"
    assert finding["remedy"] == "Have what stands in its place removed, or set GPUDIBS_DIR"


def test_a_warning_is_filed_by_where_it_arose(sim):
    found = trouble(sim, 0, CUDA_VISIBLE_DEVICES="0,x. y; z")
    assert found == {
        "mask": "in CUDA_VISIBLE_DEVICES, 'x. y; z' names no single GPU, so CUDA ignores it and all after it -> Set it from `gpudibs pick`"
    }


def test_a_known_fault_has_its_own_remedy(sim):
    sim.set([gpu(), gpu(fail={"nvmlDeviceGetMemoryInfo_v2": LOST})])
    assert trouble(sim, 0)["devices"].endswith("-> Reboot the machine")


@pytest.mark.parametrize(
    ("status", "cause", "remedy"),
    [
        (802, "fabric manager", "nvidia-fabricmanager 580.65.06"),
        (803, "sim/libcuda.so.1 does not match the kernel's driver, 580.65.06", "unset LD_LIBRARY_PATH"),
        (804, "forward-compatibility", "unset LD_LIBRARY_PATH"),
        (999, "nvidia_uvm", "sudo modprobe nvidia_uvm"),
        (100, "finds no GPU", "/dev/nvidia"),
        (3, "error 3", "dmesg"),
    ],
)
def test_cuda_fails_where_nvidia_smi_works(sim, status, cause, remedy):
    sim.set([gpu()], fail={"cuInit": status})
    evidence, advice = trouble(sim, 1)["driver"].split(" -> ")
    assert (cause in evidence, remedy in advice) == (True, True), (evidence, advice)


@not_under_qemu("the test's compiler is for another CPU")
def test_the_stub_library_is_named_with_its_folder(sim):
    stubs = sim.folder / "cuda 13/stubs"
    stubs.mkdir(parents=True)
    sim.execute(
        ["gcc", "-shared", "-x", "c", "-", "-o", stubs / "libcuda.so.1"], input="int cuInit() { return 34; }"
    )
    driver = sim.env["LD_LIBRARY_PATH"]
    said = trouble(sim, 1, LD_LIBRARY_PATH=f"{stubs}:{driver}")["driver"]
    assert f"{stubs}/libcuda.so.1 is the toolkit's stub" in said
    assert f"`export LD_LIBRARY_PATH={driver}`" in said


def test_cuda_is_started_once_in_a_child_and_under_the_deadline(sim):
    doctor = sim.start("doctor")
    assert doctor.wait() == 0
    (starter,) = [pid for pid, function in sim.calls() if function == "cuInit"]
    assert starter != doctor.pid
    sim.set([gpu()], delay={"cuInit": HANG})
    assert "CUDA did not answer within" in trouble(sim, 1, GPUDIBS_DRIVER_TIMEOUT="2")["driver"]


@pytest.mark.parametrize(
    ("variable", "name"), [("SLURM_JOB_ID", "Slurm"), ("LSB_JOBID", "LSF"), ("PBS_JOBID", "PBS")]
)
@pytest.mark.parametrize("mask", ["", "NoDevFiles"])
def test_a_job_is_never_told_to_change_its_mask(sim, variable, name, mask):
    report = sim.out("doctor", code=1, env={variable: "7", "CUDA_VISIBLE_DEVICES": mask, "CUDA_HOME": ""})
    assert f"Ask {name} for a GPU" in report
    assert "unset" not in report.lower()
    assert "Set it from" not in report


def test_a_small_dev_shm(sim):
    unshare = ["unshare", "--user", "--map-root-user", "--mount"]
    if sim.execute([*unshare, "true"], code=None).returncode != 0:
        pytest.skip("it needs a mount namespace")
    sim.write_system({"dev/shm/empty": "", ".dockerenv": ""})
    script = 'mount -t tmpfs -o size=64m tmpfs sysroot/dev/shm && exec "$0" doctor'
    report = sim.execute([*unshare, "sh", "-c", script, sim.command]).stdout
    assert "/dev/shm holds only 64" in report
    assert "--shm-size" in report
