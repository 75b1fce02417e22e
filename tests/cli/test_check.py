import platform
import struct
import zipfile

import pytest
from binaries import CUBIN, EXACT, FAMILY, LTO, PTX, ZSTD, fatbin, image, library, verdicts
from simulator import ROOT, gpu, not_under_qemu

SM_61, SM_90 = fatbin(image(CUBIN, 61)), fatbin(image(CUBIN, 90))
NO = "wont-run"


@pytest.mark.parametrize(
    ("code", "driver", "expected"),
    [
        (image(CUBIN, 80), "580", {"7.5": NO, "8.0": "native", "8.9": "native", "9.0": NO, "8.7": NO}),
        (image(CUBIN, 80), "595", {"8.7": "native"}),
        (image(CUBIN, 87), "595", {"8.7": "native", "8.9": NO}),
        (image(CUBIN, 101), "580", {"11.0": "native", "10.3": NO}),
        (image(CUBIN, 100, flags=EXACT), "580", {"10.0": "native", "10.3": NO}),
        (image(PTX, 90, (8, 0), EXACT), "580", {"9.0": "jit", "10.0": NO}),
        (image(PTX, 100, (8, 8), FAMILY), "580", {"10.3": "jit", "12.0": NO}),
        (image(PTX, 80, (8, 7)), "570", {"7.5": NO, "12.0": "jit"}),
        (image(PTX, 80, (8, 7)), "565", {"8.0": NO}),
        (image(PTX, 80, (8, 7)) + image(CUBIN, 80), "535", {"8.6": "native", "9.0": NO}),
        (image(PTX, 80, (9, 9)), "700", {"8.0": "jit"}),
        (image(CUBIN, 80, (1, 8)), "575", {"8.0": NO}),  # built by CUDA 13
        (image(CUBIN, 80, (1, 8)), "580", {"8.0": "native"}),
        (image(CUBIN, 80, (1, 8)), "580.10", {"8.0": NO}),
        (image(CUBIN, 80, flags=ZSTD), "535", {"8.0": NO}),
        (image(CUBIN, 80, flags=ZSTD), "550", {"8.0": "native"}),
        (image(LTO, 80), "580", {"7.5": NO, "9.0": "partial"}),
        (b"", "580", {"8.0": "no-gpu-code"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_rules(sim, code, driver, expected):
    (sim.folder / "code").write_bytes(fatbin(code))
    assert verdicts(sim, "code", "--gpu", ",".join(expected), "--driver", driver) == list(expected.values())


def test_no_kernel_image(sim):
    sim.set([gpu(name="Tesla T4", major=7, minor=5), gpu(name="Tesla P40", major=6, minor=1)])
    sim.env["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"
    ops = library(sim, "ops.so", SM_61)
    assert "GPU 0 (Tesla T4, 7.5): won't run: it has cubins for 6.1" in sim.out("check", ops, code=1)
    sim.run("check", ops, env={"CUDA_VISIBLE_DEVICES": "1"})
    assert sim.reasons("--for", ops) == {0: "binary"}
    assert sim.evaluate("gpudibs.pick(for_='ops.so').picked[0].index")[0] == 1
    assert sim.running("--for", ops).gpus() == "1"
    assert "never" in sim.run("run", "-n", "2", "--for", ops, "true", code=125).stderr


def test_a_saved_table_is_judged_by_the_gpus_name(sim):
    sim.set([gpu(major=None), gpu(name="NVIDIA Future", major=None)])
    assert verdicts(sim, library(sim, "ops.so", SM_90), "--from", "-", input=sim.out("snapshot")) == [
        "native",
        "unknown",
    ]


def test_code_split_by_architecture_is_partly_covered(sim):
    library(sim, "package/old.so", SM_61)
    library(sim, "package/new.so", b"other data", SM_90[:20], b"x" * 40_000, SM_90, section=".rodata")
    assert "partly covered: 1 of its 2 fat binaries suit it; nothing in old.so does" in sim.out(
        "check", "package"
    )


def test_nvidias_own_libraries_use_the_kernels_that_suit(sim):
    assert verdicts(sim, library(sim, "libcublasLt.so.12", SM_61, SM_90), "--gpu", "9.0,8.0") == [
        "native",
        NO,
    ]


def test_a_vendored_library_does_not_hide_that_the_main_one_wont_run(sim):
    library(sim, "package/libmain.so", SM_90)
    library(sim, "package/libhelper-f80c68d1.so.0", SM_61, SM_61, SM_90)
    assert verdicts(sim, "package", "--gpu", "9.0,6.1") == ["partial", NO]


@pytest.mark.parametrize("packing", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_wheels_and_archives(sim, packing, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100_000)
    big = library(
        sim, "a-long-name-for-an-archive.so", *[bytes(range(256)) * 4000 + SM_90] * 5, section=".rodata"
    )
    sim.execute(["ar", "rc", "ops.a", big, library(sim, "old.o", SM_61)])
    with zipfile.ZipFile(sim.folder / "ops.whl", "w", packing) as wheel:
        wheel.write(big, "ops/big.so")
        wheel.write(sim.folder / "ops.a", "ops/ops.a")
        wheel.writestr("ops/data.bin", "MZ is no program")
    files = sim.json("check", "ops.whl")["targets"][0]["files"]
    assert [(one["name"], [images["count"] for images in one["images"]]) for one in files] == [
        ("ops/big.so", [5]),
        ("ops/ops.a", [1, 5]),
    ]


def test_a_package_is_found_by_any_of_its_names(sim):
    library(sim, "site/fast_ops_cuda.so", SM_61)
    (sim.folder / "site/fast_ops").mkdir()
    (sim.folder / "site/fast_ops/__init__.py").write_text("raise SystemExit(9)")
    (sim.folder / "site/speedy-1.0.dist-info").mkdir()
    (sim.folder / "site/speedy-1.0.dist-info/RECORD").write_text(
        "fast_ops/__init__.py,,\nfast_ops_cuda.so,,\n"
    )
    for name in ("fast_ops", "Speedy", "fast_ops_cuda"):
        assert "won't run" in sim.out("check", name, code=1, env={"PYTHONPATH": "site"})
    sim.python("""
        import sys
        sys.path.append("site")
        report = gpudibs.check("fast_ops")
        assert not report and "won't run" in str(report) and report.gpus[0].verdict == "wont-run"
        assert gpudibs.check("fast_ops", gpu=6.1, driver=535, no_import=True)
    """)


@pytest.fixture
def editable(sim):
    """As `pip install -e` leaves it: a record, and an import hook that points to the project."""
    library(sim, "project/ops/kernels.so", SM_61)
    (sim.folder / "project/ops/__init__.py").write_text("raise SystemExit(9)")
    info = sim.folder / "site/ops-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "direct_url.json").write_text('{"dir_info": {"editable": true}, "url": "file:///project"}')
    (info / "RECORD").write_text("ops_finder.py,,\n")
    (sim.folder / "site/ops_finder.py").write_text(
        "from importlib.machinery import PathFinder\ndef find_spec(name, *_): return PathFinder.find_spec(name, ['project'])"
    )
    sim.env["PYTHONPATH"] += ":site"
    return sim


def test_an_editable_package_is_not_taken_for_one_without_gpu_code(editable):
    assert "editable mode" in editable.run("check", "ops", code=2).stderr
    editable.run("check", "ops", code=1, env={"PYTHONPATH": "site:project"})


def test_python_follows_an_editable_packages_hook(editable):
    editable.python("""
        import sys, ops_finder
        sys.meta_path.append(ops_finder)
        assert not gpudibs.check("ops") and not gpudibs.pick(for_="ops")
        assert gpudibs.Features("ops").is_enabled("CUDA")
    """)


def test_a_request_takes_any_targets(sim):
    library(sim, "old,1.so", SM_61)
    sim.python("""
        from pathlib import Path
        assert gpudibs.pick(for_=gpudibs) and gpudibs.pick(for_=[gpudibs, "/bin/sh"])
        for targets in ("old,1.so", Path("old,1.so"), ["/bin/sh", Path("old,1.so")]):
            assert gpudibs.pick(for_=targets).passed_over[0].reason == "binary"
    """)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it needs a CPU without SVE")
@not_under_qemu("the test's compiler is for another CPU")
def test_cpu_features_that_are_lacking(sim):
    source = "#include <gpudibs/build_features.hpp>\nGPUDIBS_EMBED_FEATURES(GPUDIBS_FEATURE(CPU_SVE, 1));"
    sim.execute(["g++", f"-I{ROOT}/include", "-c", "-x", "c++", "-", "-o", "ops.o"], input=source)
    assert "this CPU lacks what it was compiled for: CPU_SVE" in sim.out("check", "ops.o")


def test_damaged_files_get_a_clear_error(sim):
    whole = library(sim, "ops.so", SM_90).read_bytes()
    with zipfile.ZipFile(sim.folder / "ops.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr("ops.so", whole)
    zipped = (sim.folder / "ops.whl").read_bytes()
    crc = struct.pack("<I", wheel.infolist()[0].CRC)
    cases = [
        (whole[:-100], "cut off"),
        (whole[:30], "cut off"),
        (SM_90[:-4], "cut off"),
        (whole.replace(SM_90[:8], b"garbage!"), "corrupt"),
        (zipped[:-30], "cut off"),
        (zipped.replace(crc, b"1234"), "ops.so: it is corrupt: its checksum is wrong"),
        (b"!<arch>\nshort", "cut off"),
        (b"INPUT(libc.so.6)", "not a library"),
        (b"", "empty"),
    ]
    for content, words in cases:
        (sim.folder / "bad").write_bytes(content)
        assert words in sim.run("check", "bad", code=2).stderr
    assert "no installed Python package" in sim.run("check", "missing", code=2).stderr
    assert "not a driver version" in sim.run("check", "ops.so", "--driver", "12.2", code=2).stderr
