"""Saved machines, as people really save them."""

import json

import pytest
from simulator import MIB, ROOT

DATA = ROOT / "tests/data"
CSV, XML, TABLE, SNAPSHOT = (
    (DATA / name).read_text() for name in ("two-gpus.csv", "two-gpus.xml", "two-gpus.txt", "snapshot-v1.json")
)
each_format = pytest.mark.parametrize(
    "text", [CSV, XML, TABLE, SNAPSHOT], ids=["csv", "xml", "table", "snapshot"]
)

SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "prompts": lambda text: f"\n\n\x1b[32mme@box\x1b[0m:~$ nvidia-smi\n{text}me@box:~$ ".encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


def read(sim, content):
    path = sim.folder / "saved"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return sim.json("snapshot", "--from", path)["devices"]


@each_format
def test_each_format_gives_the_same_machine(sim, text):
    devices = read(sim, text)
    assert [
        (one["name"], one["memory"]["used"] // MIB, one["utilization"], one["temperature"]) for one in devices
    ] == [
        ("NVIDIA A40", 30210, 88, 67),
        ("NVIDIA A40", 4, 0, 29),
    ]
    assert sim.out("--from", "-", "pick", input=text) == "1"


@each_format
@pytest.mark.parametrize("way", SAVED_AS)
def test_how_it_was_saved_makes_no_difference(sim, text, way):
    assert read(sim, SAVED_AS[way](text)) == read(sim, text)


def test_a_spreadsheets_csv(sim):
    assert read(sim, CSV.replace(", ", ";").replace(".37", ",37").replace(".5 W", ",5 W")) == read(sim, CSV)


def test_columns_in_any_order_with_no_units(sim):
    devices = read(sim, "memory.free [MiB], fan.speed [%], index\n100, 30, 1\n200, 30, 0\n")
    assert [one["memory"]["free"] // MIB for one in devices] == [200, 100]


@pytest.mark.parametrize("text", [CSV, XML, TABLE], ids=["csv", "xml", "table"])
def test_the_last_sample_of_a_log_counts(sim, text):
    later = text.replace("30210", "11111")
    assert read(sim, text + later) == read(sim, later)


def test_a_csv_log_has_one_header(sim):
    later = CSV.replace("30210", "11111")
    assert read(sim, CSV + later.partition("\n")[2]) == read(sim, later)


@pytest.mark.parametrize(
    "cell",
    ["[N/A]", "[Not Supported]", "[Unknown Error]", "[Insufficient Permissions]", "N/A", "[A New Excuse]"],
)
def test_an_odd_cell_loses_only_itself(sim, cell):
    expected = read(sim, CSV)
    expected[0]["power"] = None
    assert read(sim, CSV.replace("251.37 W", cell)) == expected


def test_a_card_in_error_is_not_picked_for_looking_empty(sim):
    assert sim.reasons(
        "--from", "-", input=TABLE.replace("|  0%   29C    P8    21W", "|ERR!   29C    P8   ERR!")
    ) == {1: "faulty"}
    text = "index, memory.free [MiB], gpu_recovery_action\n0, 100, None\n1, 900, Reset\n"
    assert sim.reasons("--from", "-", input=text) == {1: "faulty"}


@pytest.mark.parametrize(
    "layout",
    [
        "<power_readings><power_draw>21.50 W</power_draw></power_readings>",
        "<gpu_power_readings><average_power_draw>N/A</average_power_draw><instant_power_draw>21.50 W</instant_power_draw></gpu_power_readings>"
        "<module_power_readings><power_draw>900 W</power_draw></module_power_readings>",
    ],
)
def test_power_in_each_layout(sim, layout):
    text = XML.replace("<gpu_power_readings><power_draw>21.50 W</power_draw></gpu_power_readings>", layout)
    assert read(sim, text)[1]["power"] == 21.5


def test_the_banner_of_driver_610(sim):
    text = TABLE.replace("Driver Version", "KMD Version").replace("CUDA Version", "CUDA UMD Version")
    assert sim.json("snapshot", "--from", "-", input=text)["driver"] == {
        "version": "525.60.13",
        "cuda": "12.0",
    }


def test_a_slices_memory_is_not_its_cards(sim):
    inner = "<fb_memory_usage><total>100 MiB</total><used>1 MiB</used><free>99 MiB</free></fb_memory_usage>"
    mig = f"<mig_devices><mig_device><index>0</index>{inner}</mig_device></mig_devices>"
    card = read(sim, XML.replace("<fb_memory_usage>", mig + "<fb_memory_usage>", 1))[0]
    assert [one["memory"]["total"] // MIB for one in (card, *card["slices"])] == [46068, 100]


def test_xml_that_is_not_utf8(sim):
    assert read(sim, XML.encode().replace(b"python", b"C:\\\xb5\xc4.exe")) == read(sim, XML)


def test_a_lost_gpu_keeps_the_others_indices(sim):
    header, _, second = CSV.splitlines()
    text = f"Unable to determine the device handle for GPU0000:17:00.0: Unknown Error\n{header}\n{second}\n"
    assert sim.reasons("--from", "-", input=text) == {0: "faulty"}
    assert sim.out("pick", "--format", "index", "--from", "-", input=text) == "1"


def test_a_saved_gb10_does_not_get_this_hosts_memory(sim):
    sim.write_system({"proc/meminfo": "MemTotal: 1000 kB\nMemAvailable: 500 kB\n"})
    (device,) = read(sim, "name, memory.total [MiB], memory.free [MiB]\nNVIDIA GB10, [N/A], [N/A]\n")
    assert (device["memory"]["free"], device["memory"]["unified"]) == (None, True)


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("", 2, "it is empty"),
        ("0, 100 MiB, 5 %\n", 2, "Leave out `noheader`"),
        ("====NVSMI LOG====\n", 2, "`nvidia-smi -q`"),
        (XML[:900], 2, "cut off"),
        (SNAPSHOT[:500], 2, "cut off"),
        (TABLE[:800], 2, "cut off"),
        (CSV[:-40], 2, "cut off"),
        ("Failed to initialize NVML: Driver/library version mismatch\n", 3, "reboot"),
        ("bash: nvidia-smi: command not found\n", 2, "did not find nvidia-smi"),
        ("dear diary\n", 2, "'dear diary'"),
        (SNAPSHOT.replace('"version": 1', '"version": 2'), 2, "Upgrade gpudibs"),
        (SNAPSHOT.replace("251.37", '"hot"'), 2, "devices[0].power must be a number"),
        (SNAPSHOT.replace("GPU-0a0a", "$(reboot)"), 2, "which is not one"),
        (SNAPSHOT.replace('"index": 1', '"index": 0'), 2, "listed twice"),
    ],
    ids=range(14),
)
def test_anything_else_gets_its_cause(sim, text, code, words):
    result = sim.run("pick", "--from", "-", input=text, code=code)
    assert words in result.stderr
    assert result.stdout == ""


def snapshot_of(devices):
    return json.dumps({"format": "gpudibs-snapshot", "version": 1, "devices": devices})


def test_a_snapshot_can_be_written_by_hand(sim):
    text = snapshot_of([{"memory": {"free": 1}}, {}, {"memory": {"free": 2}}])
    assert sim.out("pick", "-n", "3", "--from", "-", input=text) == "2,0,1"


def test_the_mask_applies_to_a_saved_machine(sim):
    env = {"CUDA_VISIBLE_DEVICES": "0", "GPUDIBS_FROM": str(DATA / "two-gpus.csv")}
    assert sim.out("pick", env=env) == "0"
    assert [one["visible"] for one in sim.json("snapshot", env=env)["devices"]] == [True, False]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_needs_its_byte_order_mark(sim, encoding):
    text = SNAPSHOT.replace("NVIDIA A40", "A40 ä 🙂")
    assert read(sim, ("\ufeff" + text).encode(encoding)) == read(sim, text)
    (sim.folder / "saved").write_bytes(("\ufeff" + text).encode(encoding)[:-1])
    assert "cut off" in sim.run("pick", "--from", "saved", code=2).stderr


@pytest.mark.parametrize(
    ("device", "words"),
    [
        ('{"memory": {"free": "1G"}}', "devices[1].memory.free must be a whole number of bytes"),
        ('{"memory": []}', "devices[1].memory must be an object, not array"),
        ('{"links": [{"nvlinks": 1}]}', "devices[1].links[0].peer must be"),
        ('{"slices": [{"vendor": "sun"}]}', "devices[1].slices[0].vendor: 'sun' is not a vendor. Choose"),
        ("null", "devices[1] must be an object"),
    ],
)
def test_a_wrong_value_in_a_snapshot_is_named_by_its_path(sim, device, words):
    text = f'{{"devices": [{{"later": [{{"index": []}}]}}, {device}], "format": "gpudibs-snapshot", "version": 1}}'
    assert words in sim.run("pick", "--from", "-", input=text, code=2).stderr


PREFIXES = {
    "quoted": lambda _: "> ",
    "commented": lambda _: "# ",
    "time stamps of any length": lambda number: f"2024-03-04T10:00:00.{7**number % 10**9}+01:00 ",
    "compose": lambda _: "test-1  | ",
    "mpirun": lambda _: "[1,0]<stdout>:",
    "srun": lambda _: "0: ",
    "a logger": lambda number: f"10:00:{number:02} | INFO | run.py:{number} - ",
}


@pytest.mark.parametrize("text", [TABLE, XML], ids=["table", "xml"])
@pytest.mark.parametrize("kind", PREFIXES)
def test_a_prefix_on_each_line_makes_no_difference(sim, text, kind):
    whole = (
        f"starting\nUnable to determine the device handle for GPU2: 0000:41:00.0: Unknown Error\n{text}done\n"
    )
    pasted = "\n".join(
        (PREFIXES[kind](number) + line).rstrip() for number, line in enumerate(whole.splitlines())
    )
    assert read(sim, pasted) == read(sim, whole)
    assert "cut off" in sim.run("pick", "--from", "-", input=pasted[: len(pasted) // 2], code=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        "box  Mon Mar  4 10:00:00 2024\n[0] NVIDIA A40 | 66°C,  97 % | 300 / 46068 MB |\n",
        "[0] NVIDIA A40 | 66'C,  97 %,  20 / 300 W | 300 / 46068 MB\n",
        '{"hostname": "box", "query_time": "2024-03-04T10:00:00", "gpus": []}',
    ],
)
def test_gpustat_is_refused_by_its_name(sim, text):
    assert "gpustat" in sim.run("pick", "--from", "-", input=text, code=2).stderr


def test_names_that_the_table_cut_short(sim):
    text = TABLE.replace("NVIDIA A40        ", "NVIDIA GeForce ...")
    assert sim.out("status", "--from", "-", input=text).count("GeForce ...") == 2
    assert sim.out("pick", "--name", "geforce", "--from", "-", input=text) == "1"
    assert "cut its name short" in sim.run("pick", "--name", "3090", "--from", "-", input=text, code=1).stderr


def test_xml_of_some_gpus_does_not_number_them_from_0(sim):
    def xml(minor):
        gpu = f"<gpu><uuid>GPU-abc</uuid><minor_number>{minor}</minor_number></gpu>"
        return f"<nvidia_smi_log><attached_gpus>8</attached_gpus>{gpu}</nvidia_smi_log>"

    for minor in 0, 5:
        result = sim.run("pick", "--format", "env", "--from", "-", input=xml(minor))
        assert (result.stdout, "1 of the 8" in result.stderr) == ("CUDA_VISIBLE_DEVICES=GPU-abc\n", True)
    assert sim.reasons("--only", "0", "--from", "-", input=xml(5)) == {5: "excluded"}
    assert "without `-i`" in sim.run("pick", "--from", "-", input=xml("N/A"), code=2).stderr
    result = sim.run("pick", "--from", "-", input=sim.out("snapshot", "--from", "-", input=xml(0)))
    assert (result.stdout, "only the UUID is certain" in result.stderr) == ("GPU-abc\n", True)


def test_lost_gpus_do_not_make_xml_partial(sim):
    lost = "".join(
        f"Unable to determine the device handle for GPU0000:{bus}:00.0: Unknown Error\n" for bus in (90, 91)
    )
    text = (
        lost
        + "<nvidia_smi_log><attached_gpus>3</attached_gpus><gpu><uuid>GPU-abc</uuid></gpu></nvidia_smi_log>"
    )
    assert sim.reasons("--from", "-", input=text) == {1: "faulty", 2: "faulty"}


def test_a_snapshots_words_are_read_in_any_letter_case(sim):
    device = {
        "vendor": "amd",
        "compute_mode": "exclusive",
        "memory": {"free": 5},
        "processes": [{"type": "graphics"}],
        "links": [{"peer": 1, "pcie": "host-bridge"}],
    }
    text = snapshot_of([device])
    assert read(sim, text.upper()) == read(sim, text.title()) == read(sim, text)


def test_doctor_judges_only_the_saved_machine(sim):
    sim.write_system({".dockerenv": "", "torch/__init__.py": "", "torch-2.9.dist-info/RECORD": ""})
    here = {
        "CUDA_VISIBLE_DEVICES": "9",
        "CUDA_HOME": "/none",
        "GPUDIBS_DIR": str(sim.scenario),
        "PYTHONPATH": str(sim.sysroot),
    }
    assert len(sim.warnings_of_doctor(env=here, code=1)) > 3
    assert sim.json("doctor", "--from", "-", input=XML, env=here) == sim.json(
        "doctor", "--from", "-", input=XML
    )
    assert sim.warnings_of_doctor("--from", "-", input=XML, env=here) == []
    assert "container" not in sim.out("doctor", "--from", "-", input="No devices were found\n", code=1)
