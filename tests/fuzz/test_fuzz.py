"""Runs each libFuzzer target from seeds that are made here, for FUZZ_SECONDS or else a fixed number of inputs."""

import io
import os
import struct
import subprocess
import zipfile

import pytest
from binaries import CUBIN, EXACT, PTX, ZSTD, fatbin, image, library
from libraries import calls, compile_library, defines
from simulator import ROOT

DATA = ROOT / "tests/data"
FUZZ = ROOT / "build/fuzz"


def stored(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(DATA.glob(pattern))]


def saved_machines(sim):
    mig = b'{"format": "gpudibs-snapshot", "version": 1, "devices": [{"slices": [{"uuid": "MIG-1"}], "processes": [{"pid": 1}], "links": [{"peer": 1, "nvlinks": 2}]}, {}]}'
    return [*stored("two-gpus.*", "snapshot-*"), mig]


def fat_binaries(sim):
    return [fatbin(image(CUBIN, 80), image(PTX, 90, flags=ZSTD | EXACT)) + fatbin(image(CUBIN, 120))]


def elf_files(sim):
    sim.execute(["gcc", "-c", DATA / "features-v1.s", "-o", "features.o"])
    libraries = [
        library(sim, "a.so", *fat_binaries(sim), section=name).read_bytes()
        for name in (".nv_fatbin", ".rodata")
    ]
    cubin = (sim.folder / "features.o").read_bytes()
    return [cubin, cubin[:18] + b"\xbe\0" + cubin[20:], *libraries]


def linked_libraries(sim):
    small = ["-s", "-Wl,-z,noseparate-code,-z,norelro"]
    first = compile_library(sim, "liba.so", defines("f"), versions="V1 { f; };", flags=small)
    second = compile_library(sim, "libb.so", calls("f"), [first], rpath="$ORIGIN/a:/b", flags=small)
    cache = b"glibc-ld.so.cache1.1" + struct.pack("<I24x4IQ", 1, 0x303, 77, 72, 0, 0) + b"/lib/liba.so\0"
    return [first.read_bytes(), second.read_bytes(), cache]


def package_records(sim):
    return [
        b"Name: a\nRequires-Dist: b-cu12[c] (>=1.2,!=1.3.*) ; extra == 'd'\nRequires-Dist: 1.0~=1.0\n",
        b'a/__init__.py,sha256=x,1\n"a/b,c.so.1",sha256=y,2\n../../bin/a,,\n',
        b'{"name": "a", "files": ["lib/liba.so.1"], "paths_data": {"paths": [{}]}}',
        b"from ..c import (d as e,  # f\n g)\ntry:\n  import a.h\n'''i'''",
        b"cuda: Optional[str] = '12.4'\n",
    ]


def archives(sim):
    elf_files(sim)
    (sim.folder / "a_member_with_a_long_name.fatbin").write_bytes(*fat_binaries(sim))
    sim.execute(["ar", "rcs", "all.a", "features.o", "a_member_with_a_long_name.fatbin"])
    return [(sim.folder / "all.a").read_bytes()]


def zips(sim):
    seeds = []
    for method, zip64 in (
        (zipfile.ZIP_STORED, False),
        (zipfile.ZIP_DEFLATED, False),
        (zipfile.ZIP_DEFLATED, True),
    ):
        with (
            pytest.MonkeyPatch.context() as patch,
            zipfile.ZipFile(packed := io.BytesIO(), "w", method) as wheel,
        ):
            patch.setattr(zipfile, "ZIP64_LIMIT", 10 if zip64 else zipfile.ZIP64_LIMIT)
            wheel.writestr("a/kernels.fatbin", *fat_binaries(sim))
            wheel.writestr("a/features.o", elf_files(sim)[0])
        seeds.append(packed.getvalue())
    return seeds


def journal_lines(sim):
    lines = b"".join(stored("journal-*") + stored("stored-0.3/sweep/journal")).splitlines()
    return lines + [line[8:] for line in lines]


def small_files(sim):
    site = b'{"reserved": {"0-1": "x"}, /* c */ "max_hold": "2h", "max_gpus_per_user": 2}'
    rows = b'Title\nLR;b\n0,1;"x\n""y"""\n'
    return [*b"".join(stored("job-*", "usage-*")).splitlines(), site, rows, b'{"a": {"b": NaN, "c": [1]}}']


# name: (target, seeds)
CAMPAIGNS = {
    "saved_machine": ("saved_machine", saved_machines),
    "masks": ("masks", lambda sim: [b"0,2\n1,0\n0", b"GPU-aa1,MIG-22\nGPU-01f\nGPU-0", b"MIG-GPU-aa22/5/0"]),
    "sizes": ("sizes", lambda sim: [b"1.5 GiB", b"50%", b"10m", b"sm_90", b"1-3", b"0:1,GPU-10", b"all"]),
    "job_list": ("job_list", lambda sim: [b"a=08..10,x\\,y\n{a} {{a}}", b"# note\necho a \\\n b\n"]),
    "claim_record": (
        "claim_record",
        lambda sim: [*stored("claim-*"), b"\ngpus GPU-1000 GPU-1001\nmemory 5 6\nkind hold\nper-gpu 2\n\n"],
    ),
    "journal": ("journal", journal_lines),
    "small_files": ("small_files", small_files),
    "elf": ("binary", elf_files),
    "dynamic": ("dynamic", linked_libraries),
    "package_records": ("package_records", package_records),
    "archive": ("binary", archives),
    "zip": ("binary", zips),
    "fatbin": ("binary", fat_binaries),
}


@pytest.mark.parametrize("name", CAMPAIGNS)
def test_no_input_crashes(sim, name):
    target, seeds = CAMPAIGNS[name]
    corpus = sim.folder / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(seeds(sim)):
        (corpus / str(number)).write_bytes(seed)
    seconds = os.environ.get("FUZZ_SECONDS")
    length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", "-runs=2000"]
    limits = ["-timeout=20", "-malloc_limit_mb=256", f"-artifact_prefix={FUZZ}/{name}-"]
    log = FUZZ / f"{name}.log"
    with log.open("w") as output:
        result = subprocess.run([FUZZ / "bin" / f"fuzz_{target}", *length, *limits, corpus], stderr=output)
    assert result.returncode == 0, log.read_text(errors="replace")[-5000:]
