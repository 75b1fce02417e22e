"""`check` against real launches, and the examples against their results."""

import importlib.util
import shutil
import subprocess
import sys

from hardware import BUILD, GPUDIBS, HERE, ROOT, OnHardware

SQUARES = "import squares; assert squares.total(1000) == (333833500, 'gpu'), squares.total(1000)"
DOUBLING = (
    "import torch, doubling; assert torch.ops.doubling.twice(torch.ones(2, device='cuda')).tolist() == [2, 2]"
)


class Verdicts(OnHardware):
    def test_a_kernel_runs_just_where_check_says(self):
        toolkit = self.toolkit()
        gpu = self.visible()[0]
        self.env["CUDA_VISIBLE_DEVICES"] = gpu["uuid"]
        numbers = [int(one.replace(".", "")) for one in toolkit["capabilities"]]
        targets = [*map(str, numbers), *(f"{one}a" for one in numbers if one in (90, 100, 120))]
        nvcc = [
            toolkit["nvcc"],
            "-ccbin",
            toolkit["host_compiler"],
            *(f"-L{one}" for one in toolkit["library_dirs"]),
        ]
        outcomes = set()
        for target in targets:
            for kind in ("sm", "compute"):
                with self.subTest(code=f"{kind}_{target}"):
                    self.execute(
                        *nvcc,
                        f"-gencode=arch=compute_{target},code={kind}_{target}",
                        HERE / "launch.cu",
                        "-o",
                        "launch",
                    )
                    (report,) = self.json("check", "./launch", code=None)["targets"]
                    ran = subprocess.run([self.folder / "launch"], env=self.env).returncode == 0
                    assert ran == report["ok"], (ran, report["gpus"])
                    outcomes.add(ran)
        assert outcomes == {True, False}


class Examples(OnHardware):
    def setUp(self):
        super().setUp()
        self.toolkit()
        self.examples = shutil.copytree(ROOT / "examples", self.folder / "examples")

    def build_with_setuptools(self, name, *modules):
        if not (BUILD / "python").exists():
            self.skipTest("the Python package was not built, since nanobind is not installed")
        for module in modules:
            if not importlib.util.find_spec(module):
                self.skipTest(f"{module} is not installed")
        self.execute(sys.executable, "setup.py", "build_ext", "-i", cwd=self.examples / name)
        return self.examples / name

    def test_cmake(self):
        where = [f"-DCMAKE_PREFIX_PATH={BUILD}/prefix", f"-DPython_EXECUTABLE={sys.executable}"]
        self.execute("cmake", "-S", self.examples / "cmake", "-B", "out", *where)
        self.execute("cmake", "--build", "out")
        self.execute(GPUDIBS, "check", "out")
        self.execute(sys.executable, "-c", SQUARES, cwd=self.folder / "out")

    def test_setuptools(self):
        self.execute(
            sys.executable, "-c", SQUARES, cwd=self.build_with_setuptools("setuptools", "setuptools")
        )

    def test_torch(self):
        self.execute(
            sys.executable, "-c", DOUBLING, cwd=self.build_with_setuptools("torch", "setuptools", "torch")
        )
