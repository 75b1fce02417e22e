"""`check` beside cuobjdump, on the largest library in common use."""

from functools import partial

from measure import duration, heading, interleaved, peak_mebibytes, run_once, show
from simulator import MIB, ROOT, Simulator


def run(sim: Simulator) -> None:
    toolkit = next((ROOT / "build/peers").glob("lib/python*/site-packages/nvidia/cu13"))
    library = next(toolkit.glob("lib/libcublasLt.so.*"))
    heading(f"{library.name}, {library.stat().st_size // MIB} MiB, in the page cache")
    commands = {
        "gpudibs check": [sim.command, "check", str(library), "--gpu", "9.0"],
        "cuobjdump -lelf -lptx": [str(toolkit / "bin/cuobjdump"), "-lelf", "-lptx", str(library)],
    }
    medians = interleaved(
        {name: partial(run_once, command, sim.env) for name, command in commands.items()}, rounds=5
    )
    for name, seconds in medians.items():
        peak = peak_mebibytes(commands[name], sim.env)
        show(name, duration(seconds), f"{seconds / min(medians.values()):.1f} ×, peak {peak:.1f} MiB")
