"""GPUs that answer, but are not sound."""

import pytest
from simulator import GIB, ROOT, gpu, uuid

XML = (ROOT / "tests/data/two-gpus.xml").read_text()

# The simulated GPU's fields, the XML's elements, the CSV's column and cell, the sign and the remedy.
SIGNS = {
    "remap": (
        {"remap_pending": 1},
        "remapped_rows/remapped_row_pending=Yes",
        "remapped_rows.pending=1",
        "remapping",
        "--gpu-reset",
    ),
    "retirement": (
        {"retirement_pending": 1},
        "retired_pages/pending_blacklist=Yes",
        "retired_pages.pending=Yes",
        "retirement",
        "reboot",
    ),
    "ecc": (
        {"ecc_errors": 3},
        "ecc_errors/volatile/dram_uncorrectable=2,ecc_errors/volatile/sram_uncorrectable_parity=1",
        "ecc.errors.uncorrected.volatile.total=3",
        "3 uncorrected ECC errors",
        "--gpu-reset",
    ),
    "heat": (
        {"clock_reasons": 0x48},
        "clocks_event_reasons/clocks_event_reason_hw_thermal_slowdown=Active",
        "clocks_event_reasons.hw_thermal_slowdown=Active",
        "too hot",
        "cooling",
    ),
    "brake": (
        {"clock_reasons": 0x88},
        "clocks_throttle_reasons/clocks_throttle_reason_hw_power_brake_slowdown=Active",
        "clocks_throttle_reasons.hw_power_brake_slowdown=Active",
        "power brake",
        "power supplies",
    ),
    "slowdown": (
        {"clock_reasons": 0x8},
        "clocks_event_reasons/clocks_event_reason_hw_slowdown=Active",
        "clocks_event_reasons.hw_slowdown=Active",
        "hardware slowdown",
        "If that lasts",
    ),
    "licence": (
        {"licensed": 0},
        "vgpu_software_licensed_product/license_status=Unlicensed (Restricted)",
        None,
        "unlicensed",
        "nvidia-gridd",
    ),
}


def xml_with(settings):
    """The second GPU, which is the emptier, gets these elements."""
    elements = ""
    for path, _, value in (setting.partition("=") for setting in settings.split(",")):
        names = path.split("/")
        elements += (
            "".join(f"<{name}>" for name in names) + value + "".join(f"</{name}>" for name in reversed(names))
        )
    before, end, after = XML.rpartition("</gpu>")
    return before + elements + end + after


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize(("fields", "elements", "column", "sign", "remedy"), SIGNS.values(), ids=SIGNS)
def test_an_ailing_gpu_ranks_last_and_says_why(sim, fields, elements, column, sign, remedy):
    sim.set([gpu(used=60 * GIB, licensed=1), gpu(**fields)])
    assert sim.out("pick", "-n", "2") == "0,1"
    (finding,) = sim.warnings_of_doctor()
    for text in (
        finding,
        sim.out("status"),
        sim.run("pick", "--explain").stderr,
        sim.run("pick", "--mem", "70G").stderr,
    ):
        assert sign in words(text)
        assert remedy in words(text)

    saved = [sim.out("snapshot"), xml_with(elements)]
    if column:
        heading, cell = column.split("=")
        saved.append(f"index, memory.free [MiB], {heading}\n0, 100, [N/A]\n1, 900, {cell}\n")
    for text in saved:
        assert sim.out("pick", "--from", "-", input=text) == "0"
        assert sim.warnings_of_doctor("--from", "-", input=text) == [finding]


def test_a_sound_gpu_has_no_warning(sim):
    """Idle clocks, a power cap and a thermal limit in software are everyday states."""
    sound = gpu(remap_pending=0, retirement_pending=0, ecc_errors=0, clock_reasons=0x25, fabric=3, licensed=1)
    sim.set([sound])
    assert sim.warnings_of_doctor() == []
    old_errors = "ecc_errors/aggregate/dram_uncorrectable=9,remapped_rows/remapped_row_unc=2,fabric/state=Completed,fabric/status=N/A"
    assert sim.warnings_of_doctor("--from", "-", input=xml_with(old_errors)) == []


def test_no_other_order_puts_an_ailing_gpu_first(sim):
    sim.set([gpu(nvlinks="1", ecc_errors=1, power=1000), gpu(nvlinks="0"), gpu(numa=1), gpu(numa=2)])
    assert "0" not in sim.out("pick", "-n", "2")
    assert sim.out("pick", "--by", "power") == "1"
    assert sim.running().gpus() == "1"
    answer = (
        "[gpudibs.auto_cuda(exclude=[1], sort_fn=lambda gpu: gpu['index']), gpudibs.devices()[0].warnings]"
    )
    device, (warning,) = sim.evaluate(answer)[0]
    assert (device, "1 uncorrected ECC error " in warning) == ("cuda:2", True)


def test_a_slice_has_its_gpus_warning(sim):
    slices = [
        {"gpu": at, "slot": 0, "uuid": uuid(at, "MIG"), "total": (20 - at) * GIB, "gi": 0, "ci": 0}
        for at in (0, 1)
    ]
    sim.set([gpu(mig_slots=7, remap_pending=1), gpu(mig_slots=7)], slices=slices)
    assert sim.out("pick") == uuid(1, "MIG")


@pytest.mark.parametrize("state", [{"fabric": 1}, {"fabric": 2}, {"fabric": 3, "fabric_status": 27}])
def test_a_gpu_whose_fabric_is_not_ready_is_refused(sim, state):
    sim.set([gpu(fabric=3, used=GIB), gpu(**state)])
    assert sim.reasons() == {1: "faulty"}
    sim.set([gpu(**state)])
    assert "802" in sim.run("pick", code=1).stderr
    assert any("nvidia-fabricmanager" in finding for finding in sim.warnings_of_doctor(code=1))


@pytest.mark.parametrize(
    "elements", ["fabric/state=In Progress", "fabric/state=Completed,fabric/status=Insufficient Resources"]
)
def test_a_saved_fabric_that_is_not_ready(sim, elements):
    assert sim.reasons("--from", "-", input=xml_with(elements)) == {1: "faulty"}


def test_an_older_driver_has_older_calls(sim):
    sim.set(
        [gpu(fabric=2), gpu(fabric=3, clock_reasons=0x80)],
        missing="nvmlDeviceGetGpuFabricInfoV,nvmlDeviceGetCurrentClocksEventReasons",
    )
    first, second = sim.json("snapshot")["devices"]
    assert "fabric" in first["problems"][0]
    assert "power brake" in second["warnings"][0]["cause"]


def test_one_model_does_not_answer_for_another(sim):
    sim.set([gpu(name="NVIDIA T400"), gpu(fabric=2)])
    assert sim.reasons() == {1: "faulty"}
