"""doctor's tiny operations, with the frameworks that this Python has."""

import importlib.util
import sys

from hardware import OnHardware


class Operations(OnHardware):
    def test_each_framework_computes_on_a_gpu(self):
        installed = [
            name for name in ("torch", "jax", "tensorflow", "cupy") if importlib.util.find_spec(name)
        ]
        if not installed:
            self.skipTest("no framework is installed")
        findings = self.json("doctor", "--python", sys.executable, code=None)["findings"]
        for name in installed:
            with self.subTest(framework=name):
                said = [one["evidence"] for one in findings if one["area"] == name]
                if any("has no CUDA support" in one for one in said):
                    self.skipTest(f"this {name} is for the CPU")
                assert any("multiplies and convolves correctly on GPU" in one for one in said), (
                    said,
                    findings,
                )
