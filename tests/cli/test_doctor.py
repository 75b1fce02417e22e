import pytest
from binaries import CUBIN, fatbin, image, library
from simulator import HANG, LOST, MISMATCH, gpu, not_under_qemu


def trouble(sim, code, **env):
    """The findings that need a remedy, by area."""
    findings = [
        one
        for one in sim.json("doctor", code=code, env=env)["findings"]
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


def test_what_would_not(sim):
    sim.set([gpu(), gpu(fail={"nvmlDeviceGetMemoryInfo_v2": LOST})])
    assert set(trouble(sim, 0, CUDA_HOME="/none", SLURM_JOB_ID="4")) == {"devices", "toolkit", "environment"}


@pytest.mark.parametrize(
    ("architecture", "code", "words"),
    [(None, 0, "has no CUDA support"), (61, 1, "won't run on GPU 0"), (90, 0, "")],
)
def test_a_framework_is_read_and_not_imported(sim, architecture, code, words):
    sim.write_system({"torch/__init__.py": "raise SystemExit", "torch-2.9.dist-info/RECORD": ""})
    if architecture:
        library(sim, "sysroot/torch/lib/libtorch_cuda.so", fatbin(image(CUBIN, architecture)))
    found = trouble(sim, code, PYTHONPATH=str(sim.sysroot))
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
