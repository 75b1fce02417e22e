"""Hand-made fat binaries, for what nvcc would take long to make, or can't."""

import struct

PTX, CUBIN, LTO = 1, 2, 8
ZSTD, EXACT, FAMILY = 0x8000, 0x100000, 0x200000


def image(kind, architecture, version=(1, 7), flags=0):
    payload = b"not real".ljust(16)
    fields = (
        kind,
        0x101,
        64,
        len(payload),
        0,
        0,
        version[1],
        version[0],
        architecture,
        0,
        0,
        0x11 | flags,
        0,
        0,
    )
    return struct.pack("<HHIQIIHHIIIQQQ", *fields) + payload


def fatbin(*images):
    entries = b"".join(images)
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries


def library(sim, path, *fatbins, section=".nv_fatbin"):
    """A real shared library that holds them."""
    (sim.folder / "blob").write_bytes(b"".join(fatbins))
    source = f'.section {section},"a"\n.balign 8\n.incbin "blob"\n.section .note.GNU-stack,"",%progbits\n'
    (sim.folder / path).parent.mkdir(parents=True, exist_ok=True)
    sim.execute(["gcc", "-shared", "-x", "assembler", "-", "-o", path], input=source)
    return sim.folder / path


def verdicts(sim, target, *options, **more):
    (report,) = sim.json("check", target, *options, code=None, **more)["targets"]
    return [one["verdict"] for one in report["gpus"]]
