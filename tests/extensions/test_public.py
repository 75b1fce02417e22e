"""Other people's CUDA extensions, from their source releases on PyPI, with pip's toolkit and no variable set."""

import os
import sys

import pytest
from simulator import gpu


@pytest.mark.parametrize("release", ["torchsort==0.1.10", "torch-spline-conv==1.2.2"])
def test_it_builds_unchanged_for_the_gpus(sim, release):
    sim.set([gpu(major=8, minor=6), gpu()])
    sim.env |= {
        name: value
        for name, value in os.environ.items()
        if name.startswith(("PIP_", "SSL_")) or name == "HOME"
    }
    options = ["--no-build-isolation", "--no-deps", "--no-cache-dir", "--no-binary=:all:", "--target=built"]
    said = sim.run(
        "build-plan", "--", sys.executable, "-m", "pip", "install", *options, release, timeout=1700
    ).stderr
    assert "build for 8.6 9.0+PTX: the visible GPUs" in said
    name = release.partition("=")[0].replace("-", "_")
    sim.env["PYTHONPATH"] = str(sim.folder / "built")
    (report,) = sim.json("check", name, "--no-import", "--python", sys.executable)["targets"]
    images = {(one["kind"], one["architecture"]) for file in report["files"] for one in file["images"]}
    assert images == {("cubin", "8.6"), ("cubin", "9.0"), ("ptx", "9.0")}
    assert [one["verdict"] for one in report["gpus"]] == ["native"] * 2
    # A release's Python code may be too old for this torch, so each compiled module is loaded by itself.
    for file in report["files"]:
        sim.execute(
            [sys.executable, "-c", "import sys, torch; torch.ops.load_library(sys.argv[1])", file["name"]]
        )
