"""Real nvidia-smi output, held against what Python's own XML and CSV parsers find in the same files."""

import csv
import re
from xml.etree import ElementTree

import pytest
from simulator import MIB, ROOT

CAPTURES = ROOT.parent / "shared/captures"
pytestmark = pytest.mark.skipif(not CAPTURES.is_dir(), reason="../shared/captures is not here")

# The others are dumps of /sys, which --from does not read.
NVIDIA_CAPTURES = [path for path in sorted(CAPTURES.glob("*/*.*")) if not path.parent.name.startswith("rocm")]

REFUSALS = {
    "-apps.csv": "lists processes",
    "-list.txt": "`nvidia-smi -L`",
    "-q.txt": "`nvidia-smi -q`",
    "-topo.txt": "`nvidia-smi topo -m`",
}

# The GPU's used and total MiB, utilization, watts, °C and processes, as each table shows them.
TABLES = {
    "h100-mig-590-idle": (59, 81559, None, 98, 42, 0),
    "l40s-595-idle": (0, 46068, 100, 242, 64, 0),
    "l40s-595-load": (1235, 46068, 9, 110, 54, 2),
    "rtx-2080-super-610-idle": (211, 8192, 0, 38, 33, 2),
    "rtx-2080-super-610-load": (815, 8192, 8, 97, 38, 4),
}


def number(text, scale=1):
    found = re.match(r"\s*(\d+(\.\d+)?)", text or "")
    return found and float(found[1]) * scale


def figures(device):
    memory = [device["memory"][key] for key in ("total", "used", "free", "reserved")]
    return [device["name"], *memory, device["utilization"], device["power"], device["temperature"]]


def xml_figures(path):
    for gpu in ElementTree.parse(path).findall("gpu"):
        powers = [
            number(gpu.findtext(f"{block}/{field}"))
            for block in ("gpu_power_readings", "power_readings")
            for field in ("power_draw", "average_power_draw", "instant_power_draw")
        ]
        yield [
            gpu.findtext("product_name"),
            *(
                number(gpu.findtext(f"fb_memory_usage/{key}"), MIB)
                for key in ("total", "used", "free", "reserved")
            ),
            number(gpu.findtext("utilization/gpu_util")),
            next((power for power in powers if power is not None), None),
            number(gpu.findtext("temperature/gpu_temp")),
        ]


def csv_figures(path):
    for cells in csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines(), skipinitialspace=True):
        row = {name.split(" [")[0]: cell for name, cell in cells.items()}
        yield [
            row["name"],
            *(number(row.get(f"memory.{key}"), MIB) for key in ("total", "used", "free", "reserved")),
            number(row["utilization.gpu"]),
            number(row.get("power.draw") or row["power.draw.average"]) or number(row["power.draw.instant"]),
            number(row["temperature.gpu"]),
        ]


@pytest.mark.parametrize("path", NVIDIA_CAPTURES, ids=lambda path: path.name)
def test_capture(sim, path):
    if refusal := next((words for ending, words in REFUSALS.items() if path.name.endswith(ending)), None):
        message = sim.run("pick", "--from", path, code=2).stderr
        assert refusal in message
        assert "nvidia-smi -q -x" in message
        return

    snapshot = sim.json("snapshot", "--from", path)
    devices = snapshot["devices"]
    if path.suffix == ".txt":
        (device,) = devices
        _, total, used, _, _, *readings = figures(device)
        shown = (used // MIB, total // MIB, *readings, len(device["processes"]))
        assert shown == TABLES[path.name.removesuffix("-table.txt")]
    else:
        expected = xml_figures(path) if path.suffix == ".xml" else csv_figures(path)
        assert [figures(device) for device in devices] == list(expected)

    candidates = [one for gpu in devices for one in (gpu["slices"] if gpu["mig"] else [gpu])]
    decision = sim.json("pick", "--from", path, code=0 if candidates else 1)
    if candidates:
        best = max(candidates, key=lambda one: one["memory"]["free"] or 0)
        (picked,) = decision["picked"]
        assert (picked["index"], picked.get("slice")) == (best["index"], best.get("slice"))
    else:
        assert "MIG mode with no slices listed" in decision["passed_over"][0]["detail"]
    device, _ = sim.evaluate("gpudibs.auto_cuda()", env={"GPUDIBS_FROM": str(path)})
    assert device == (decision["picked"][0]["device"] if candidates else "cpu")

    assert sim.json("snapshot", "--from", "-", input=sim.out("snapshot", "--from", path)) == snapshot
    assert max(map(len, sim.out("status", "--from", path).splitlines())) <= 80


def test_slices_keep_their_own_memory(sim):
    (xml,) = sim.json("snapshot", "--from", CAPTURES / "telegraf/a100-sxm4-v12.xml")["devices"]
    assert [one["memory"]["total"] // MIB for one in (xml, *xml["slices"])] == [81920] + [19968] * 4
    table = CAPTURES / "nvidia_gpu_exporter/h100-mig-590-idle-table.txt"
    (gpu,) = sim.json("snapshot", "--from", table)["devices"]
    assert [one["memory"]["total"] // MIB for one in gpu["slices"]] == [40448, 20096, 9984, 9984]


def test_driver_610_names_its_versions_anew(sim):
    table = CAPTURES / "nvidia_gpu_exporter/rtx-2080-super-610-idle-table.txt"
    assert sim.json("snapshot", "--from", table)["driver"] == {"version": "610.57.04", "cuda": "13.3"}


def test_full_utilization_with_no_process_is_idle(sim):
    assert sim.out("pick", "--idle", "--from", CAPTURES / "nvidia_gpu_exporter/l40s-595-idle-gpus.csv") == "0"
    assert sim.reasons("--idle", "--from", CAPTURES / "nvidia_gpu_exporter/l40s-595-load-table.txt") == {
        0: "busy"
    }
