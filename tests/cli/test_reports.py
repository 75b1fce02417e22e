"""Machines that show the faults behind public reports. `owner/repo#N` is a thread on GitHub."""

import re

import pytest
from simulator import GIB, MIB, ROOT, gpu, uuid

INPUTS = ROOT.parent / "shared/inputs"
CSV, XML, TABLE = ((ROOT / f"tests/data/two-gpus.{kind}").read_text() for kind in ("csv", "xml", "txt"))


@pytest.mark.skipif(not INPUTS.is_dir(), reason="../shared/inputs is not here")
@pytest.mark.parametrize(
    ("name", "command", "code", "output", "words"),
    [
        ("table-quoted.txt", "pick", 0, "1", ""),
        ("table-log-prefix.txt", "pick", 0, "1", ""),
        ("gpustat.txt", "pick", 2, "", "gpustat, which is not read. Save"),
        ("table-truncated-names.txt", "pick --name 3090", 1, "", "cut its name short"),
        ("table-truncated-names.txt", "status", 0, None, "GeForce ..."),
        ("one-gpu-of-several.xml", "pick", 0, "GPU-00000003-1111-2222-3333-444455556666", "1 of the 8"),
        (
            "one-gpu-of-several.xml",
            "pick --only 3",
            0,
            "GPU-00000003-1111-2222-3333-444455556666",
            "1 of the 8",
        ),
        ("remap-pending.xml", "pick", 0, "1", ""),
        ("remap-pending.xml", "doctor", 0, None, "awaits a reset"),
        ("retirement-pending.xml", "pick", 0, "1", ""),
        ("retirement-pending.xml", "doctor", 0, None, "or reboot"),
        ("table-ecc-errors.txt", "pick", 0, "1", ""),
        ("table-ecc-errors.txt", "pick --only 0", 0, "0", "2 uncorrected ECC errors"),
        ("table-ecc-errors.txt", "doctor", 0, None, "2 uncorrected ECC errors"),
        ("fabric-not-ready.xml", "pick", 1, "", "802"),
        ("fabric-not-ready.xml", "doctor", 1, None, "nvidia-fabricmanager"),
        ("vgpu-unlicensed.xml", "pick", 0, "0", "slowed or refused"),
        ("vgpu-unlicensed.xml", "doctor", 0, None, "slowed or refused"),
        ("hardware-slowdown.xml", "pick", 0, "1", ""),
        ("hardware-slowdown.xml", "doctor", 0, None, "GPU 0: its power brake is on"),
        ("gh200-page-cache.xml", "pick --idle", 1, "", "drop_caches"),
        ("gh200-page-cache.xml", "doctor", 0, None, "file cache"),
    ],
)
def test_the_right_result(sim, name, command, code, output, words):
    """The README beside these files names each one's report."""
    result = sim.run("--from", INPUTS / name, *command.split(), code=code)
    assert output in (None, result.stdout.strip())
    assert words in " ".join((result.stdout + result.stderr).split())


def saved(sim, text):
    return sim.json("snapshot", "--from", "-", input=text)["devices"]


def test_a_laptops_desktop_can_take_half_its_memory(sim):
    """anderskm/gputil#37"""
    sim.set([gpu(total=8192 * MIB, reserved=0, used=4402 * MIB, utilization=18, display=1)])
    assert sim.out("pick", "--idle") == "0"


def test_nvidia_smi_with_no_gpu(sim):
    """anderskm/gputil#46"""
    assert "no GPU" in sim.run("pick", "--from", "-", input="No devices were found\n", code=1).stderr


def test_a_table_with_no_memory_figures(sim):
    """Megvii-BaseDetection/YOLOX#1429"""
    text = re.sub(r"\d+MiB / +\d+MiB", "Not Supported", TABLE)
    assert sim.out("pick", "--from", "-", "--by", "utilization", input=text) == "1"
    assert "unknown" in sim.run("pick", "--from", "-", "--mem", "1G", input=text, code=1).stderr


@pytest.mark.parametrize(
    "text",
    ["pci.bus_id, memory.free [MiB]\n00000000:17:00.0, 100\n00000000:65:00.0, 900\n", TABLE],
    ids=["csv", "table"],
)
def test_a_corrupt_inforom_ranks_its_gpu_last(sim, text):
    """NVIDIA/gpu-operator#20. Such a GPU still computes."""
    text += "WARNING: infoROM is corrupted at gpu 0000:65:00.0\n"
    assert sim.out("pick", "--from", "-", "-n", "2", input=text) == "0,1"
    (finding,) = sim.warnings_of_doctor("--from", "-", input=text)
    assert finding.startswith("GPU 1: its infoROM is corrupt")


@pytest.mark.parametrize("text", [CSV, XML, TABLE], ids=["csv", "xml", "table"])
def test_a_gpu_sharing_layer_logs_between_the_lines(sim, text):
    """Project-HAMi/HAMi#332"""
    logged = "[HAMI-core Info(7:1400:memory.c:260)]: reading dev=0\n"
    assert saved(sim, logged + text.replace("\n", "\n" + logged)) == saved(sim, text)


def test_memory_in_use_that_has_wrapped_around(sim):
    """Project-HAMi/HAMi#1181"""
    sim.set([gpu(used=-282 * MIB), gpu(used=70 * GIB)])
    table = TABLE.replace("30210MiB", f"{2**44 - 282}MiB")
    csv = CSV.replace("30210 MiB, 15230 MiB", f"{2**44 - 282} MiB, 46350 MiB")
    for devices in (sim.json("snapshot")["devices"], saved(sim, table), saved(sim, csv)):
        assert (devices[0]["memory"]["used"], devices[0]["memory"]["free"]) == (None, None)
    assert sim.out("pick") == "1"


def test_an_empty_gpu_that_shows_full_load(sim):
    """Datura-ai/lium-io#1140"""
    sim.set([gpu(utilization=100)])
    assert sim.running().gpus() == "0"


def test_the_advice_to_reset_names_what_else_holds_a_gpu(sim):
    """NVIDIA/NVSentinel#1690"""
    sim.set([gpu(remap_pending=1)])
    (finding,) = sim.warnings_of_doctor()
    assert "nvidia-persistenced" in finding


def test_a_slurm_job_that_asked_for_no_gpu(sim):
    """ray-project/ray#7014"""
    env = {"CUDA_VISIBLE_DEVICES": "NoDevFiles", "SLURM_JOB_ID": "7"}
    assert "NoDevFiles" in sim.run("pick", env=env, code=1).stderr
    assert any("Slurm" in finding for finding in sim.warnings_of_doctor(env=env, code=None))


def test_a_schedulers_mask_of_short_uuids(sim):
    """deepspeedai/DeepSpeed#5278"""
    env = {"CUDA_VISIBLE_DEVICES": f"{uuid(6)[:12]},{uuid(4)[:12]}"}
    assert sim.out("pick", "--format", "device", "--only", "4", env=env) == "cuda:1"
    assert sim.out("pick", "-n", "all", "--format", "index", env=env).replace("\n", ",") == "4,6"
