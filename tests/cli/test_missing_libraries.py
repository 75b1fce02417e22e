"""A system that lacks expat, zlib, zstd or lz4."""

import struct
import zipfile

import pytest
from binaries import CUBIN, ZSTD, fatbin, image, verdicts
from simulator import ROOT

pytestmark = pytest.mark.uninstrumented

LZ4 = 0x2000
XML = ROOT / "tests/data/two-gpus.xml"
HIDING_DLOPEN = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
void* dlopen(const char* name, int flags) {
  void* (*real)(const char*, int) = dlsym(RTLD_NEXT, "dlopen");
  return real(name && strcmp(name, HIDDEN) == 0 ? "/nowhere/" HIDDEN : name, flags);
}
"""


def uninstall(sim, library):
    """From now on the command can't find that library."""
    compiler = ["gcc", "-shared", "-fPIC", f'-DHIDDEN="{library}"', "-x", "c", "-", "-o", "hide.so"]
    sim.execute(compiler, input=HIDING_DLOPEN)
    sim.env["LD_PRELOAD"] = str(sim.folder / "hide.so")


def packed_stub(architecture, packing):
    """An entry whose cubin is an ELF header alone, in a block that holds its bytes as they are."""
    plain = b"\x7fELF\2\1".ljust(64, b"\0")
    if packing == ZSTD:
        packed = b"\x28\xb5\x2f\xfd\x20\x40" + (64 << 3 | 1).to_bytes(3, "little") + plain
    else:
        packed = bytes([0xF0, 64 - 15]) + plain
    header = bytearray(image(CUBIN, architecture, flags=packing)[:64])
    struct.pack_into("<QI", header, 8, len(packed), len(packed))
    struct.pack_into("<Q", header, 56, len(plain))
    return bytes(header) + packed


def verdict_on_an_a100(sim, *units):
    (sim.folder / "code").write_bytes(b"".join(units))
    (verdict,) = verdicts(sim, "code", "--gpu", "8.0", "--driver", "580")
    return verdict


@pytest.mark.parametrize(("library", "packing"), [("libzstd.so.1", ZSTD), ("liblz4.so.1", LZ4)])
def test_a_stub_that_cannot_be_unpacked_makes_the_verdict_unknown(sim, library, packing):
    stub, for_hopper = fatbin(packed_stub(80, packing)), fatbin(image(CUBIN, 90))
    assert verdict_on_an_a100(sim, stub) == "no-gpu-code"
    assert verdict_on_an_a100(sim, stub, for_hopper) == "wont-run"
    uninstall(sim, library)
    assert verdict_on_an_a100(sim, stub) == "unknown"
    assert verdict_on_an_a100(sim, stub, for_hopper) == "unknown"
    assert f"needs {library}, which is not installed" in sim.out("check", "code", "--gpu", "8.0")


def test_a_verdict_that_does_not_depend_on_the_stub_stands(sim):
    uninstall(sim, "libzstd.so.1")
    assert verdict_on_an_a100(sim, fatbin(packed_stub(80, ZSTD)), fatbin(image(CUBIN, 80))) == "native"
    assert verdict_on_an_a100(sim, fatbin(packed_stub(90, ZSTD)), fatbin(image(CUBIN, 90))) == "wont-run"
    assert verdict_on_an_a100(sim, fatbin(packed_stub(80, ZSTD), image(CUBIN, 90))) == "native"


def test_a_wheel_needs_zlib(sim):
    with zipfile.ZipFile(sim.folder / "ops.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr("ops.so", fatbin(image(CUBIN, 80)))
    uninstall(sim, "libz.so.1")
    said = sim.run("check", "ops.whl", code=2).stderr
    assert "reading a wheel needs libz.so.1, which is not installed" in said


def test_xml_needs_expat_and_the_remedy_names_a_form_that_does_not(sim):
    uninstall(sim, "libexpat.so.1")
    said = sim.run("pick", "--from", XML, code=2).stderr
    assert "needs libexpat.so.1, which is not installed. Save the output of plain `nvidia-smi`" in said
    sim.run("pick", "--from", XML.with_suffix(".txt"))


def test_a_damaged_library_is_not_called_absent(sim):
    (sim.folder / "libexpat.so.1").write_text("cut")
    said = sim.run("pick", "--from", XML, code=2, env={"LD_LIBRARY_PATH": str(sim.folder)}).stderr
    assert f"can't be loaded ({sim.folder}/libexpat.so.1: " in said


def test_asking_nvidia_smi_without_expat_says_what_is_unknown(sim):
    uninstall(sim, "libexpat.so.1")
    sim.remove_driver()
    script = f'[ "$1" = -q ] && exec /bin/cat {XML} || exec /bin/cat {XML.with_suffix(".csv")}'
    (sim.folder / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
    (sim.folder / "nvidia-smi").chmod(0o755)
    said = sim.run("status", env={"PATH": str(sim.folder)}).stderr
    assert "processes and health are unknown" in said
    assert "libexpat.so.1" in said
