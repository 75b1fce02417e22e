"""The example extensions, built both ways with the real nvcc."""

import shutil
import sys
from importlib.metadata import version

import pytest
from real import PIP_TOOLKIT, SYSTEM_TOOLKIT, TORCHES
from simulator import BUILD, ROOT

LIST = "8.0;10.0f;12.0+PTX"
IMAGES = {("cubin", "8.0"), ("cubin", "10.0f"), ("cubin", "12.0"), ("ptx", "12.0")}
TOOLKITS = [
    pytest.param(PIP_TOOLKIT, id="pip"),
    pytest.param(
        SYSTEM_TOOLKIT,
        id="system",
        marks=pytest.mark.skipif(
            not (SYSTEM_TOOLKIT / "bin/nvcc").exists(), reason="no toolkit is installed"
        ),
    ),
]


@pytest.fixture
def examples(sim):
    sim.remove_driver()
    sim.env["CUDA_VISIBLE_DEVICES"] = ""
    return shutil.copytree(ROOT / "examples", sim.folder / "examples")


def built(sim, folder, python=sys.executable):
    """The images in the folder's extension, and what its record says of CUDA."""
    (module,) = folder.glob("*.so")
    files = sim.json("check", module, "--python", python)["targets"][0]["files"]
    cuda = sim.json("features", module)["features"][0]
    images = {(one["kind"], one["architecture"]) for file in files for one in file["images"]}
    assert cuda["enabled"] == bool(images)
    return images, cuda["detail"]


def check_both_ways(sim, folder, build, test, python=sys.executable):
    assert "CPU build" in build({})
    images, reason = built(sim, folder, python)
    assert (images, "FORCE_CUDA=1" in reason) == (set(), True)
    sim.execute([python, "-c", test], cwd=folder)
    build({"TORCH_CUDA_ARCH_LIST": LIST, "FORCE_CUDA": "1"})
    assert built(sim, folder, python)[0] == IMAGES
    sim.execute([python, "-c", test], cwd=folder)


SQUARES = "import squares; assert squares.total(10) == (385, 'cpu')"


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_setuptools(sim, examples, toolkit):
    folder = examples / "setuptools"

    def build(env):
        return sim.execute(
            [sys.executable, "setup.py", "build_ext", "-i"], cwd=folder, env=env | {"CUDA_HOME": str(toolkit)}
        ).stderr

    check_both_ways(sim, folder, build, SQUARES)
    assert "squares.cu" in sim.execute([sys.executable, "setup.py", "sdist"], cwd=folder).stdout


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_cmake(sim, examples, toolkit):
    sim.execute(["cmake", "--install", BUILD, "--prefix", "prefix"])

    def build(env):
        where = [f"-DCMAKE_PREFIX_PATH={sim.folder}/prefix", f"-DPython_EXECUTABLE={sys.executable}"]
        said = sim.execute(
            ["cmake", "-S", examples / "cmake", "-B", "out", *where], env=env | {"CUDA_HOME": str(toolkit)}
        ).stdout
        sim.execute(["cmake", "--build", "out"])
        return said

    check_both_ways(sim, sim.folder / "out", build, SQUARES)


@pytest.mark.parametrize("python", TORCHES)
def test_torch(sim, examples, python):
    folder = examples / "torch"
    sim.env["PATH"] += f":{python.parent}"
    sim.env["CUDA_HOME"] = str(PIP_TOOLKIT)

    def build(env):
        return sim.execute([python, "setup.py", "build_ext", "-i"], cwd=folder, env=env, timeout=600).stderr

    test = (
        "import torch, doubling; assert torch.ops.doubling.twice(torch.tensor([1.0, 2.0])).tolist() == [2, 4]"
    )
    check_both_ways(sim, folder, build, test, python)


def test_force_cuda_with_no_gpu_and_no_list(sim, examples):
    folder = examples / "setuptools"
    sim.execute([sys.executable, "setup.py", "build_ext", "-i"], cwd=folder, env={"FORCE_CUDA": "1"})
    images, reason = built(sim, folder)
    assert {("cubin", "7.5"), ("cubin", "9.0"), ("ptx", "12.0")} <= images
    assert "the toolkit's default" in reason


def test_an_nvcc_that_is_a_link_to_ccache(sim, examples):
    (sim.folder / "links").mkdir()
    (sim.folder / "links/nvcc").symlink_to(shutil.which("ccache"))
    sim.env |= {
        "PATH": f"{sim.folder}/links:{PIP_TOOLKIT}/bin:{sim.env['PATH']}",
        "TORCH_CUDA_ARCH_LIST": LIST,
    }
    toolkit = sim.json("build-plan")["toolkit"]
    assert (toolkit["nvcc"], toolkit["root"]) == (f"{sim.folder}/links/nvcc", str(PIP_TOOLKIT))
    sim.execute([sys.executable, "setup.py", "build_ext", "-i"], cwd=examples / "setuptools")
    assert built(sim, examples / "setuptools")[0] == IMAGES


SEVERAL = """
import gpudibs
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension

options = {{"use_ninja": False, "no_python_abi_suffix": True}}
setup(
    ext_modules=[
        gpudibs.build.extension("with_kernels", ["host.cpp", "kernel.cu"], torch=True),
        gpudibs.build.extension("without", ["host.cpp"], torch=True),
    ],
    cmdclass={command},
)
"""


@pytest.mark.parametrize(
    "command",
    [
        "gpudibs.build.cmdclass(**options)",
        "gpudibs.build.cmdclass(BuildExtension.with_options(**options))",
        "{'build_ext': gpudibs.build.cmdclass()['build_ext'].with_options(**options)}",
    ],
    ids=["keywords", "torchs-command", "with-options"],
)
def test_several_extensions_with_torchs_options(sim, examples, command):
    (sim.folder / "setup.py").write_text(SEVERAL.format(command=command))
    (sim.folder / "host.cpp").write_text("int answer() { return 42; }")
    (sim.folder / "kernel.cu").write_text("__global__ void fill(int* out) { *out = 1; }")
    env = {"CUDA_HOME": str(PIP_TOOLKIT), "TORCH_CUDA_ARCH_LIST": "8.0"}
    sim.execute([sys.executable, "setup.py", "build_ext", "-i"], env=env)
    assert sim.json("features", "with_kernels.so")["features"][0]["enabled"]
    assert not sim.json("features", "without.so")["features"][0]["enabled"]
    assert "torch_cuda" not in sim.execute(["readelf", "-d", "without.so"]).stdout
    assert f"built for torch {version('torch')}" in sim.out("check", "without.so", "--gpu", "8.0")
