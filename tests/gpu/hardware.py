"""The real command on the real machine. This suite uses unittest, so that it needs nothing from a network."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = ROOT / "build/gpu"
GPUDIBS = BUILD / "bin/gpudibs"
LIBCUDA = [sys.executable, HERE / "libcuda.py"]
MIB = 2**20


class OnHardware(unittest.TestCase):
    """Each test has a folder to work in, and its own claims."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.env = os.environ | {"GPUDIBS_DIR": f"{folder.name}/claims", "PYTHONPATH": str(BUILD / "python")}

    def execute(self, *command, code=0, env=None, cwd=None):
        result = subprocess.run(
            list(map(str, command)),
            env=self.env | (env or {}),
            cwd=cwd or self.folder,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert code is None or result.returncode == code, (
            f"{command}: exit {result.returncode}\n{result.stdout}{result.stderr}"
        )
        return result.stdout.strip()

    def json(self, command, *arguments, **options):
        return json.loads(self.execute(GPUDIBS, command, "--json", *arguments, **options))

    def visible(self, **options):
        """The devices that gpudibs says CUDA will show, by ordinal."""
        gpus = self.json("snapshot", **options)["devices"]
        shown = [one for gpu in gpus for one in gpu["slices"] or [gpu] if one["visible"]]
        return sorted(shown, key=lambda one: one["ordinal"])

    def toolkit(self):
        return self.json("build-plan")["toolkit"] or self.skipTest("there is no CUDA toolkit")
