"""Extensions as people write them, with headers, a device link and cuBLAS, built by both helpers with the real nvcc."""

import re
import shutil
import sys
import zipfile

import pytest
from real import CPU_TORCH, PIP_TOOLKIT, needs_cpu_torch
from simulator import BUILD

CUDA = {"TORCH_CUDA_ARCH_LIST": "8.0"}
SOURCES = {
    "include/scale.cuh": "#define SCALE 2\n__device__ float scaled(float x);\n",
    "include/name.h": '#define NAME "first"\n',
    "scale.cu": '#include "scale.cuh"\n__device__ float scaled(float x) { return SCALE * x; }\n',
    "apply.cu": '#include "scale.cuh"\n__global__ void apply(float* x) { *x = scaled(*x); }\n',
    "other.cu": "#ifdef GONE\n#error\n#endif\n__global__ void other(float* x) { *x = 1; }\n",
    "ops.cpp": """
#include <Python.h>
#include "name.h"
#ifdef WITH_CUDA
#include <cublas_v2.h>
#endif
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "ops", NAME, -1};
PyMODINIT_FUNC PyInit_ops() {
  int cublas = 0;
#ifdef WITH_CUDA
  cublasGetProperty(MAJOR_VERSION, &cublas);
#endif
  PyObject* module = PyModule_Create(&definition);
  PyModule_AddIntConstant(module, "cublas", cublas);
  return module;
}
""",
}
SETUPTOOLS = {
    "setup.py": """
import gpudibs
from setuptools import setup

sources = ["ops.cpp", "apply.cu", "scale.cu", "other.cu"]
options = dict(include_dirs=["include"], libraries=["cublas"], define_macros=[("GONE", None)], undef_macros=["GONE"])
setup(name="ops", version="1", ext_modules=[gpudibs.build.extension("ops", sources, **options)], cmdclass=gpudibs.build.cmdclass())
""",
    "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "setuptools.build_meta"\n',
}
CMAKE = {
    "CMakeLists.txt": """
cmake_minimum_required(VERSION 3.22)
project(ops CXX)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(gpudibs REQUIRED)
Python_add_library(ops MODULE WITH_SOABI ops.cpp)
target_include_directories(ops PRIVATE include)
gpudibs_optional_cuda(ops SOURCES apply.cu scale.cu other.cu LIBRARIES cublas)
install(TARGETS ops DESTINATION .)
""",
    "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "scikit_build_core.build"\n[project]\nname = "ops"\nversion = "1"\n',
}


@pytest.fixture(autouse=True)
def toolkit(sim):
    sim.remove_driver()
    sim.env |= {
        "CUDA_HOME": str(PIP_TOOLKIT),
        "CUDA_VISIBLE_DEVICES": "",
        "CMAKE_PREFIX_PATH": f"{sim.folder}/prefix",
    }
    sim.execute(["cmake", "--install", BUILD, "--prefix", "prefix"])


def project(sim, files):
    for name, text in files.items():
        (sim.folder / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        (sim.folder / "project" / name).write_text(text)
    return sim.folder / "project"


def imported(sim, folder, what):
    return sim.execute([sys.executable, "-c", f"import ops; print(ops.{what})"], cwd=folder).stdout.strip()


@pytest.mark.parametrize(
    ("files", "backend"),
    [(SETUPTOOLS, "setuptools.build_meta"), (CMAKE, "scikit_build_core.build")],
    ids=["setuptools", "cmake"],
)
def test_from_an_sdist_both_ways(sim, files, backend):
    folder = project(sim, SOURCES | files)
    sim.execute([sys.executable, "-c", f"import {backend} as backend; backend.build_sdist('..')"], cwd=folder)
    shutil.rmtree(folder)
    for target, env, cublas in (("cpu", {}, "0"), ("cuda", CUDA, "13")):
        options = ["--no-index", "--no-build-isolation", "--no-cache-dir", "--target", target]
        sim.execute([sys.executable, "-m", "pip", "install", *options, "ops-1.tar.gz"], env=env, timeout=600)
        assert imported(sim, sim.folder / target, "cublas") == cublas
    assert "runs natively" in sim.out("check", "cuda", "--gpu", "8.0")


@pytest.mark.parametrize("files", [SETUPTOOLS, CMAKE], ids=["setuptools", "cmake"])
def test_exactly_what_changed_is_rebuilt(sim, files):
    folder = project(sim, SOURCES | files)
    if files is CMAKE:
        sim.execute(["cmake", ".", f"-DPython_EXECUTABLE={sys.executable}"], cwd=folder, env=CUDA)
    command = ["make", "VERBOSE=1"] if files is CMAKE else [sys.executable, "setup.py", "build_ext", "-i"]

    def compiled():
        done = sim.execute(command, cwd=folder, env=CUDA, timeout=600)
        return set(re.findall(r" -c \S*?(\w+\.(?:cu|cpp))\b", done.stdout + done.stderr))

    assert {"ops.cpp", "other.cu"} <= compiled()
    (module,) = folder.glob("*.so")
    before = module.stat().st_mtime_ns, module.read_bytes()
    assert (compiled(), module.stat().st_mtime_ns) == (set(), before[0])
    project(sim, {"include/scale.cuh": SOURCES["include/scale.cuh"].replace("2", "3")})
    assert compiled() == {"apply.cu", "scale.cu"}
    assert module.read_bytes() != before[1]
    project(sim, {"include/name.h": '#define NAME "second"\n'})
    assert (compiled(), imported(sim, folder, "__doc__")) == ({"ops.cpp"}, "second")


@pytest.mark.parametrize(
    ("options", "env", "at_once"),
    [(["-j2"], {"MAX_JOBS": "1"}, 2), ([], {"MAX_JOBS": "1"}, 1), ([], {"MAX_JOBS": "2"}, 2)],
)
def test_how_many_compilers_run_at_once(sim, options, env, at_once):
    """A launcher named nvcc notes each start and end. Where two should run, it waits for the second."""
    launcher = f"""#!/bin/sh
        case "$*" in *-MF*) echo + >>{sim.folder}/log; until [ $(grep -c + {sim.folder}/log) -ge {at_once} ]; do sleep 0.05; done;; esac
        {PIP_TOOLKIT}/bin/nvcc "$@"; status=$?
        case "$*" in *-MF*) echo - >>{sim.folder}/log;; esac
        exit $status"""
    setup = SETUPTOOLS["setup.py"].replace('"apply.cu", ', "").replace('libraries=["cublas"], ', "")
    folder = project(sim, SOURCES | {"setup.py": setup, "launcher": launcher})
    (folder / "launcher").chmod(0o755)
    (folder / "nvcc").symlink_to("launcher")
    del sim.env["CUDA_HOME"]
    sim.execute(
        [sys.executable, "setup.py", "build_ext", *options],
        cwd=folder,
        env=env | CUDA | {"CUDACXX": f"{folder}/nvcc"},
    )
    assert "".join((sim.folder / "log").read_text().split()) == {1: "+-+-", 2: "++--"}[at_once]


def test_a_module_that_is_only_kernels_on_the_cpu(sim):
    setup = SETUPTOOLS["setup.py"].replace('"ops.cpp", ', "")
    folder = project(
        sim, SOURCES | {"setup.py": setup, "CMakeLists.txt": CMAKE["CMakeLists.txt"].replace(" ops.cpp", "")}
    )
    assert "it is left out" in sim.execute([sys.executable, "setup.py", "build_ext", "-i"], cwd=folder).stderr
    assert not list(folder.rglob("*.so"))
    assert "has only .cu sources" in sim.execute(["cmake", "."], cwd=folder, code=1).stderr


def test_a_wheel_that_had_no_device_link(sim):
    folder = project(sim, SOURCES)
    sim.execute([PIP_TOOLKIT / "bin/nvcc", "-dc", "-Xcompiler=-fPIC", "other.cu"], cwd=folder)
    sim.execute(["g++", "-shared", "other.o", "-o", "ops.so"], cwd=folder)
    with zipfile.ZipFile(folder / "ops-1-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.write(folder / "ops.so", "ops.so")
    assert "had no device link" in sim.out("check", wheel.filename, "--gpu", "8.0", code=1)


TORCH = """
import gpudibs
from setuptools import setup

extension = gpudibs.build.extension
setup(
    ext_modules=[
        extension("linked", ["host.cpp", "apply.cu", "scale.cu"], torch=True, dlink=True, include_dirs=["include"]),
        extension("version", ["host.cpp"], torch=True, with_cuda=True),
    ],
    cmdclass=gpudibs.build.cmdclass(),
)
"""


@pytest.mark.parametrize(
    ("python", "cuda"), [(sys.executable, True), pytest.param(CPU_TORCH, False, marks=needs_cpu_torch)]
)
def test_torchs_device_link_and_an_extension_with_no_kernels(sim, python, cuda):
    folder = project(sim, SOURCES | {"setup.py": TORCH, "host.cpp": "int answer() { return 42; }"})
    sim.execute([python, "setup.py", "build_ext", "-i"], cwd=folder, env={"CUDAARCHS": "80"}, timeout=600)
    assert [sim.json("features", module)["features"][0]["enabled"] for module in folder.glob("*.so")] == [
        cuda
    ] * 2
    sim.run("check", *folder.glob("*.so"), "--gpu", "8.0", "--python", python)


def test_an_unchanged_cmake_project_under_pips_toolkit(sim):
    lists = """
        cmake_minimum_required(VERSION 3.22)
        project(plain CXX CUDA)
        find_package(CUDAToolkit REQUIRED)
        add_library(plain SHARED other.cu)
        target_link_libraries(plain PRIVATE CUDA::cudart CUDA::cublas)
    """
    folder = project(sim, SOURCES | {"CMakeLists.txt": lists})
    sim.run("build-plan", "--", "sh", "-c", "cmake . && make", cwd=folder, env=CUDA, timeout=600)
    assert "cubins for 8.0\n" in sim.out("check", folder / "libplain.so", "--gpu", "8.0")
