"""Past each limit comes a refusal that names it, and it needs little memory."""

import json
import resource
import struct
import zipfile

import pytest
from binaries import CUBIN, fatbin, image, verdicts
from simulator import GIB, MIB

pytestmark = pytest.mark.uninstrumented


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (96 * MIB,) * 2)


def snapshot_of(devices):
    return json.dumps({"format": "gpudibs-snapshot", "version": 1, "devices": devices})


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: " " * (65 * MIB), "64 MiB"),
        (lambda: snapshot_of([{}] * 2_000_000), "1024 devices"),
        (lambda: "index, memory.free\n" + "".join(f"{i}, 1\n" for i in range(500_000)), "1024 devices"),
        (lambda: "<nvidia_smi_log>" + "<gpu></gpu>" * 500_000 + "</nvidia_smi_log>", "1024 devices"),
        (lambda: snapshot_of([{"processes": [{}] * 2_000_000}]), "100000 processes"),
        (lambda: '{"devices":' + "[" * 5_000_000, "64 levels"),
        (lambda: "<nvidia_smi_log>" + "<a>" * 2_000_000 + "</nvidia_smi_log>", "64 levels"),
    ],
)
def test_a_saved_machine(sim, make, words):
    (sim.folder / "large").write_text(make())
    assert words in sim.run("pick", "--from", "large", code=2, preexec_fn=cap).stderr


def test_a_saved_machine_that_never_ends(sim):
    assert "64 MiB" in sim.run("pick", "--from", "/dev/zero", code=2, preexec_fn=cap).stderr


@pytest.mark.parametrize(
    "jobs",
    ["jobs.txt", "--grid a=1..2000000000 -- echo {a}", "--grid a=1..1001 --grid b=1..1000 -- echo {a}{b}"],
)
def test_a_sweep(sim, jobs):
    (sim.folder / "jobs.txt").write_text("true\n" * 1_000_001)
    assert "1000000 jobs, the limit" in sim.run("sweep", *jobs.split(), code=2, preexec_fn=cap).stderr


def test_a_file_in_a_wheel(sim, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    with zipfile.ZipFile(sim.folder / "a.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr("a/large.so", bytes(12345))
    content = (sim.folder / "a.whl").read_bytes()
    (sim.folder / "a.whl").write_bytes(
        content.replace(struct.pack("<Q", 12345), struct.pack("<Q", 8 * GIB + 1))
    )
    assert "GiB, the limit" in sim.run("check", "a.whl", "--gpu", "9.0", code=2, preexec_fn=cap).stderr


def test_below_that_limit_it_is_not_held_in_memory(sim):
    with zipfile.ZipFile(sim.folder / "a.whl", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as wheel:
        wheel.writestr(
            "a/large.dylib", b"\xcf\xfa\xed\xfe".ljust(200 * MIB, b"\0") + fatbin(image(CUBIN, 90))
        )
    assert verdicts(sim, "a.whl", "--gpu", "9.0", preexec_fn=cap) == ["native"]


def test_a_job_file(sim):
    with (sim.folder / "jobs.txt").open("wb") as sparse:
        sparse.truncate(GIB + 1)
    assert "1024 MiB, the limit" in sim.run("sweep", "jobs.txt", code=2, preexec_fn=cap).stderr


def test_a_snapshot_is_not_held_as_a_tree(sim):
    (sim.folder / "large").write_text(snapshot_of([{"memory": {"free": GIB}, "later": [{}] * 3_000_000}]))
    assert sim.out("pick", "--from", "large", preexec_fn=cap) == "0"


@pytest.mark.parametrize("mebibytes", [24, 40, 56, 72])
def test_running_out_of_memory_is_an_error_and_no_crash(sim, mebibytes):
    (sim.folder / "large").write_text(snapshot_of([{"links": [{"peer": 0}] * 1_000_000}]))
    result = sim.run(
        "snapshot",
        "--from",
        "large",
        code=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (mebibytes * MIB,) * 2),
    )
    assert "out of memory" in result.stderr
