"""Predictions for installed packages that are broken as real ones are, held against their real imports.
tests/environments has the real ones."""

import re
from importlib.machinery import EXTENSION_SUFFIXES

import pytest
from binaries import CUBIN, fatbin, image, library
from libraries import Site, calls, defines
from simulator import ROOT, gpu, not_under_qemu

pytestmark = not_under_qemu("the compiler and Python are the host's")

# Made-up versions, which no system has in its cache.
NCCL = "nvidia/nccl/lib/libnccl.so.92"
LARGE = "char large[99999] = {1};"
TORCH_PATHS = "$ORIGIN:$ORIGIN/../../nvidia/nccl/lib"


def install_nccl(site, name="nvidia-nccl-cu12", version="2.21.5", exports=("ncclInit", "ncclRegister")):
    site.install(name, version, site.library(NCCL, defines(*exports)))


def install_torch(site, cuda="'12.4'"):
    """As in the real one, the first library is global, and extensions have no path to any of them."""
    first = "ctypes.CDLL(__path__[0] + '/lib/libtorch_global_deps.so', ctypes.RTLD_GLOBAL)"
    files = [
        site.library("torch/lib/libtorch_global_deps.so"),
        site.library("torch/lib/libc10.so", defines("c10_check_v6")),
        site.library(
            "torch/lib/libtorch_cuda.so",
            calls("ncclRegister"),
            ["torch/lib/libc10.so", NCCL],
            rpath=TORCH_PATHS,
        ),
        site.library("torch/_C.so", "", ["torch/lib/libtorch_cuda.so"], rpath="$ORIGIN/lib"),
        site.opener("torch", "_C.so", first=first),
        site.write("torch/version.py", f"__version__ = '2.6.0'\ncuda = {cuda}\n"),
    ]
    site.install("torch", "2.6.0", *files, requires=['nvidia-nccl-cu12==2.21.5; platform_system == "Linux"'])


def install_extension(site, name, version, symbol, requires=()):
    extension = site.library(f"{name}/_C.so", calls(symbol), ["torch/lib/libc10.so"])
    site.install(
        name, version, extension, site.opener(name, "_C.so", first="import torch"), requires=requires
    )


@pytest.fixture
def site(sim):
    site = Site(sim, "--no-import")
    install_nccl(site)
    install_torch(site)
    return site


def remove(site, distribution):
    (info,) = site.folder.glob(distribution.replace("-", "_") + "-*.dist-info")
    info.rename(site.prefix / info.name)


def wont_load(site, module, error, **options):
    """Our evidence and remedy, once the real import has failed with `error`, and doctor has agreed."""
    assert error in site.import_error(module, **options)
    load = site.check(module, **options)["load"]
    (finding,) = [one for one in site.complaints(**options) if one["severity"] == "error"]
    assert (module in finding["evidence"], finding["remedy"]) == (True, load["remedy"])
    assert site.verdict(module, **options)[0] == load["detail"]
    tried = site.sim.json("check", module, "--python", site.python, code=1, **options)["targets"][0]["load"]
    assert (load["tried"], tried["tried"], tried["remedy"]) == (False, True, load["remedy"]), tried
    return site.verdict(module, **options)


def test_a_healthy_environment_raises_no_alarm(sim, site):
    install_extension(site, "torchvision", "0.21.0", "c10_check_v6", ["torch==2.6.0"])
    site.install("plain", "1.0", site.opener("plain"), site.library("plain/broken.so", calls("absent")))
    assert site.import_error("torchvision") == ""
    assert site.check("torchvision")["load"]["verdict"] == "loads"
    assert site.complaints() == []
    assert "torchvision 0.21.0 loads (predicted)" in sim.out("doctor", "--python", site.python, "--no-import")


def test_nothing_of_a_package_is_run(sim, site):
    site.write("torch/__init__.py", "open('ran', 'w')")
    site.library("torch/_C.so", 'int creat(); __attribute__((constructor)) void f(void) { creat("ran", 0); }')
    site.write("hook.pth", "import os; open('ran', 'w')")
    site.check("torch")
    site.complaints()
    assert not (sim.folder / "ran").exists()


def test_the_active_environment_is_the_default(sim, site):
    (site.folder / NCCL).unlink()
    for variables in {"VIRTUAL_ENV": str(site.prefix)}, {"PATH": f"{site.prefix}/bin:/usr/bin"}:
        assert "libnccl.so.92" in sim.out("check", "torch", code=1, env=variables)
    assert "nowhere" in sim.run("check", "torch", "--python", "nowhere", code=2).stderr


def test_an_extension_for_another_torch(site):
    install_extension(site, "torchvision", "0.20.1", "c10_check_v5", ["torch (==2.5.1)"])
    detail, remedy = wont_load(site, "torchvision", "undefined symbol: c10_check_v5")
    assert "torchvision/_C.so (torchvision 0.20.1) needs the symbol c10_check_v5" in detail
    assert "torch/lib/libc10.so (torch 2.6.0)" in detail
    assert "requires torch==2.5.1" in detail
    assert remedy == "Run `pip install torchvision==0.21.0 torch==2.6.0`"


def test_the_torch_of_an_extension_is_read_from_its_version(site):
    install_extension(site, "flash_attn", "2.7.0+cu12torch2.4", "c10_check_v4")
    detail, remedy = wont_load(site, "flash_attn", "c10_check_v4")
    assert "built for torch 2.4" in detail
    assert remedy == ""  # a torch that works is not changed
    site.write("flash_attn-2.7.0+cu12torch2.4.dist-info/WHEEL", "Tag: cp311-cp311-linux_x86_64")
    assert site.verdict("flash_attn")[1].endswith(
        "flash-attn==2.7.0`, which builds flash-attn here, if PyPI has its source"
    )


def test_a_broken_pin_whose_symbols_resolve_is_a_warning(site):
    install_extension(site, "ext", "1.0", "c10_check_v6", ["torch==2.4.0"])
    assert site.import_error("ext") == ""
    assert site.check("ext")["load"]["verdict"] == "loads"
    (finding,) = site.complaints()
    assert finding["severity"] == "warning"
    assert "requires torch==2.4.0, and torch 2.6.0 is installed" in finding["evidence"]


def test_a_wheel_that_is_older_than_its_pin(site):
    remove(site, "nvidia-nccl-cu12")
    install_nccl(site, version="2.18.1", exports=["ncclInit"])
    detail, remedy = wont_load(site, "torch", "undefined symbol: ncclRegister")
    assert "libnccl.so.92 (nvidia-nccl-cu12 2.18.1)" in detail
    assert remedy == "Run `pip install nvidia-nccl-cu12==2.21.5`"


def test_a_wheel_that_is_missing(site):
    remove(site, "nvidia-nccl-cu12")
    (site.folder / NCCL).unlink()
    assert wont_load(site, "torch", "cannot open")[1] == "Run `pip install nvidia-nccl-cu12==2.21.5`"


def test_a_file_that_a_twin_overwrote(site):
    install_nccl(site, "nvidia-nccl-cu11", "2.14.3", exports=["ncclInit"])
    detail, remedy = wont_load(site, "torch", "undefined symbol: ncclRegister")
    assert f"nvidia-nccl-cu11 2.14.3 overwrote {NCCL} of nvidia-nccl-cu12 2.21.5" in detail
    assert remedy == (
        "Run `pip uninstall -y nvidia-nccl-cu11 && pip install --force-reinstall --no-deps nvidia-nccl-cu12==2.21.5`"
    )


def test_a_file_that_went_with_its_twin(site):
    (site.folder / NCCL).unlink()
    detail, remedy = wont_load(site, "torch", "cannot open")
    assert "deleted since" in detail
    assert remedy == "Run `pip install --force-reinstall --no-deps nvidia-nccl-cu12==2.21.5`"


def test_an_extension_is_not_blamed_for_its_torch(site):
    install_extension(site, "ext", "1.0", "c10_check_v6")
    (site.folder / NCCL).unlink()
    assert wont_load(site, "ext", "cannot open")[0].startswith("torch does not load: ")


def test_an_optional_back_end_may_lack_its_library(sim, site):
    codec = site.library("elsewhere/libcodec.so.4")
    core = site.library("audio/_C.so", LARGE, ["torch/lib/libc10.so"])
    back_end = site.library("audio/ffmpeg4.so", "", [codec, "torch/lib/libc10.so"])
    site.install("audio", "1.0", core, back_end, site.opener("audio", "_C.so", first="import torch"))
    assert site.import_error("audio") == ""
    assert site.complaints() == []


def test_a_package_whose_largest_part_is_a_back_end_loads_without_it(site):
    codec = site.library("elsewhere/libcodec.so.4")
    back_ends = [site.library(f"video/core{one}.so", LARGE, [codec, "torch/lib/libc10.so"]) for one in (4, 5)]
    site.install("video", "1.0", *back_ends, site.opener("video"))
    assert [one["severity"] for one in site.complaints()] == ["error"]
    site.library("video/image.so")
    assert [one["severity"] for one in site.complaints()] == ["warning"]


def python_module(site, path, source="", needs=()):
    """A real extension module, which holds a kernel."""
    name = path.rpartition("/")[2].partition(".")[0]
    source += f"""
        struct {{ long head[5]; const char* name; long rest[8]; }} module = {{{{1}}, "{name}"}};
        void* PyModuleDef_Init(void*);
        void* PyInit_{name}(void) {{ return PyModuleDef_Init(&module); }}
        __attribute__((section(".nv_fatbin"))) char code[] = {{{",".join(map(str, fatbin(image(CUBIN, 90))))}}};
    """
    return site.library(path, source, needs)


@pytest.mark.parametrize(
    ("source", "path"),
    [
        ("from . import (\n    _conv2d,  # it's fine\n    _conv3d,\n)", "ops/_conv3d.so"),
        ("from .lib import _C as core", "ops/lib/_C.so"),
        ("import ops.lib._C", "ops/lib/_C.so"),
        ("from .functions import *", "ops/_C.so"),
    ],
)
def test_what_a_package_imports_must_load_however_small(site, source, path):
    files = (
        python_module(site, "ops/_conv2d.so", LARGE),
        python_module(site, path, "", [site.library("away/libdep.so.1")]),
    )
    site.write("ops/functions.py", "from ops import _C")
    site.install("ops", "1.0", *files, site.write("ops/__init__.py", source))
    assert f"{path} (ops 1.0) needs libdep.so.1" in wont_load(site, "ops", "cannot open")[0]


def test_what_a_package_only_tries_to_import_is_no_error(site):
    source = '"""\nfrom . import _fast\n"""\nfrom . import _C\ntry:\n    from . import _fast\nexcept ImportError:\n    pass'
    files = python_module(site, "ops/_C.so"), python_module(site, "ops/_fast.so", LARGE + calls("absent"))
    site.install("ops", "1.0", *files, site.write("ops/__init__.py", source))
    assert site.import_error("ops") == ""
    assert [one["severity"] for one in site.complaints()] == ["warning"]


@pytest.mark.parametrize(
    "broken", ["_C.abi3.so", "_C.cpython-39-x86_64-linux-gnu.so", "_C" + EXTENSION_SUFFIXES[0]]
)
def test_of_a_modules_files_only_the_one_that_python_takes_counts(site, broken):
    for name in "_C.abi3.so", "_C" + EXTENSION_SUFFIXES[0]:
        python_module(site, f"ops/{name}")
    python_module(site, f"ops/{broken}", LARGE + calls("absent"))
    site.write("ops/__init__.py", "from . import _C")
    fails = broken.endswith(EXTENSION_SUFFIXES[0])
    assert bool(site.import_error("ops")) == fails
    assert [one["severity"] for one in site.complaints()] == ["error"] * fails


@pytest.mark.parametrize(
    "path", ["torchvision/_C.so", "torch/lib/libtorch_global_deps.so", "torch/lib/libtorch_cuda.so"]
)
def test_a_packages_own_library_was_deleted(site, path):
    install_extension(site, "torchvision", "0.21.0", "c10_check_v6", ["torch==2.6.0"])
    (site.folder / path).unlink()
    module = path.partition("/")[0]
    assert f"--force-reinstall --no-deps {module}==" in wont_load(site, module, "cannot open")[1]
    if module == "torch":  # torchvision's folder has no library left to check
        assert site.check(site.folder / module)["load"] == site.check(module)["load"]


def test_a_copy_on_the_python_path_is_the_one_that_counts(sim, site):
    install_extension(site, "ext", "1.0", "absent")
    site.opener("mine/ext")
    mine = {"PYTHONPATH": str(site.folder / "mine")}
    assert site.import_error("ext", env=mine) == ""
    assert site.check("ext", env=mine)["load"]["verdict"] == "loads"


def test_a_clone_in_the_current_folder_does_not_hide_the_package(sim, site):
    (site.folder / NCCL).unlink()
    (sim.folder / "torch").mkdir()
    assert [site.check(name)["load"]["verdict"] for name in ("torch", "./torch")] == [
        "wont-load",
        "not-checked",
    ]


def test_a_namespace_package_is_checked_too(site):
    site.install("array-cuda-12", "1.0", site.library("array/lib/libarray.so", calls("absent")))
    assert [(one["area"], one["severity"]) for one in site.complaints()] == [("array", "error")]


def test_a_part_that_is_opened_on_first_use_must_be_there(site):
    nvrtc = site.library("nvidia/cuda_nvrtc/lib/libnvrtc.so.92", runpath="$ORIGIN")
    builtins = site.library("nvidia/cuda_nvrtc/lib/libnvrtc-builtins.so.92.4")
    site.install("nvidia-cuda-nvrtc-cu12", "92.4.127", nvrtc, builtins)
    extension = site.library("ext/_C.so", "", [nvrtc], rpath="$ORIGIN/../nvidia/cuda_nvrtc/lib")
    site.install("ext", "1.0", extension, site.opener("ext", "_C.so"))
    assert site.check("ext")["load"]["verdict"] == "loads"
    assert {one["verdict"] for one in site.check("ext")["gpus"]} <= {"jit", "wont-run"}
    builtins.unlink()
    assert "needs libnvrtc-builtins.so.92.4" in site.check("ext")["load"]["detail"]


def install_cupy(site, requires=()):
    files = site.library("cupy/nvrtc.cpython.so"), site.opener("cupy")
    site.install("cupy-cuda11x", "13.4.1", *files, requires=requires)


def test_a_package_with_no_path_to_the_wheels_is_given_one(site):
    install_cupy(site)
    path = f"export LD_LIBRARY_PATH={site.folder}/nvidia/cuda_nvrtc/lib"
    assert re.match(f"Run `{path}.* && pip install nvidia-cuda-nvrtc-cu11`", site.verdict("cupy")[1])
    site.install("nvidia-cuda-nvrtc-cu11", "11", site.library("nvidia/cuda_nvrtc/lib/libnvrtc.so.11.2"))
    (finding,) = site.complaints()
    assert (finding["severity"], path in finding["remedy"]) == ("warning", True)


def test_a_package_that_uses_pathfinder_finds_the_wheels_itself(site):
    install_cupy(site, ["cuda-pathfinder"])
    site.package("cuda-pathfinder", "1.0")
    site.install("nvidia-cuda-nvrtc-cu11", "11", site.library("nvidia/cuda_nvrtc/lib/libnvrtc.so.11.2"))
    assert site.complaints() == []


def test_a_cpu_build_over_a_gpu_build(site):
    for name, source in ("onnxruntime-gpu", defines("cuda", "cpu")), ("onnxruntime", defines("cpu")):
        site.install(name, "1.22.0", site.library("onnxruntime/state.so", source), site.opener("onnxruntime"))
    load = site.check("onnxruntime")["load"]
    assert "onnxruntime 1.22.0 overwrote onnxruntime/state.so of onnxruntime-gpu 1.22.0" in load["detail"]
    assert load["remedy"].endswith("--no-deps onnxruntime-gpu==1.22.0`")


@pytest.mark.parametrize(("version", "verdict"), [("0.6.2", "loads"), ("0.5.3", "wont-load")])
def test_jax_refuses_a_plug_in_of_another_version(site, version, verdict):
    site.install("jax", "0.6.2", site.opener("jax"), requires=["jaxlib<=0.6.2,>=0.6.2"])
    site.install("jaxlib", "0.6.2", site.library("jaxlib/_jax.so"))
    site.install("jax-cuda12-plugin", version, site.library("jax_cuda12_plugin/_versions.so"))
    assert site.check("jax")["load"]["verdict"] == verdict


@pytest.mark.parametrize(("capability", "build"), [((7, 0), "cu126"), ((12, 0), "cu132")])
def test_a_torch_for_the_cpu_is_a_warning_that_names_a_build(sim, site, capability, build):
    sim.set([gpu(major=capability[0], minor=capability[1])])
    site.library("torch/_C.so")
    (site.folder / "torch/lib/libtorch_cuda.so").unlink()
    site.install("torch", "2.6.0", site.write("torch/version.py", "cuda = None\n"))
    (finding,) = site.complaints()
    assert finding["severity"] == "warning"
    assert f"the {build} build" in finding["remedy"]


OWN_TABLE = """
PYTORCH_RELEASES_CODE_CC = {
    "12.9": {
        "x86_64": {70, 75, 80, 90},
    },
    "14.0": {
        "x86_64": {80, 90, 100, 120, 130},
    },
}
"""


@pytest.mark.parametrize(
    ("version", "table", "wanted"),
    [("2.16.0", "", "cu126 torch==2.16.0"), ("2.30.0", OWN_TABLE, "cu129 torch==2.30.0"), ("2.30.0", "", "")],
)
def test_a_new_torch_is_never_sent_back_to_an_older_release(sim, site, version, table, wanted):
    remove(site, "torch")
    code = library(sim, site.folder / "torch/lib/libtorch_cuda.so", fatbin(image(CUBIN, 90)))
    site.install("torch", version, code, site.opener("torch"), site.write("torch/cuda/__init__.py", table))
    (verdict,) = site.check("torch", "--gpu", "7.0")["gpus"]
    assert verdict["verdict"] == "wont-run"
    assert re.findall(r"--torch-backend=(\S+ \S+)", verdict["detail"]) == [wanted] * bool(wanted)
    assert set(re.findall(r"torch==(\S+)", verdict["detail"])) <= {version}


@pytest.mark.parametrize(("code", "severity"), [(80, "error"), (90, "warning")])
def test_kernels_for_only_the_newest_gpus_are_taken_for_fast_paths(sim, site, code, severity):
    sim.set([gpu(major=7, minor=5)])
    site.install(
        "ops", "1.0", library(sim, site.folder / "ops/_C.so", fatbin(image(CUBIN, code))), site.opener("ops")
    )
    assert [one["severity"] for one in site.complaints()] == [severity]


def test_only_the_variant_that_bitsandbytes_would_load_counts(sim, site):
    files = [
        library(sim, site.folder / f"bitsandbytes/libbitsandbytes_cuda{cuda}.so", fatbin(image(CUBIN, code)))
        for cuda, code in ((118, 70), (124, 80))
    ]
    site.install("bitsandbytes", "0.45.5", *files, site.opener("bitsandbytes"))

    def verdict(capability, **variables):
        return site.check("bitsandbytes", "--gpu", capability, env=variables)["gpus"][0]["verdict"]

    assert [verdict("8.0"), verdict("7.0")] == ["native", "wont-run"]
    assert verdict("7.0", BNB_CUDA_VERSION="118") == "native"
    assert verdict("8.0", BNB_CUDA_VERSION="130") == "wont-load"


def test_bitsandbytes_without_a_library_for_this_cuda_is_to_be_upgraded(site):
    files = site.library("bitsandbytes/libbitsandbytes_cuda118.so"), site.opener("bitsandbytes")
    site.install("bitsandbytes", "0.41.0", *files)
    assert site.verdict("bitsandbytes")[1].startswith("Run `pip install --upgrade bitsandbytes`")


@pytest.mark.parametrize(
    ("name", "cuda", "refuses"),
    [
        ("torchaudio", 124, False),
        ("torchaudio", 126, True),
        ("torchvision", 126, False),
        ("torchvision", 118, True),
    ],
)
def test_torchs_companions_compare_their_cuda_with_its(site, name, cuda, refuses):
    release = {"torchaudio": "2.6.0", "torchvision": "0.21.0"}[name]
    install_extension(site, name, release, "c10_check_v6", ["torch==2.6.0"])
    site.write(f"{name}/version.py", f"__version__ = '1.0+cu{cuda}'")
    load = site.check(name)["load"]
    assert (f"{name} 1.0+cu{cuda} refuses a torch for another CUDA" in load["detail"]) == refuses
    assert (f"install {name}=={release} torch==2.6.0`" in (load["remedy"] or "")) == refuses


NUMPY_1 = 'const char* a = "numpy.core._multiarray_umath", * b = "module compiled against ABI version";'


@pytest.mark.parametrize(
    ("source", "numpy", "verdict"),
    [
        (NUMPY_1, "2.1.0", "wont-load"),
        (NUMPY_1, "1.26.4", "loads"),
        (NUMPY_1 + 'const char* c = "numpy._core._multiarray_umath";', "2.1.0", "loads"),
        ('const char* a = "numpy.core.multiarray";', "2.1.0", "loads"),  # as in Rust's bindings
    ],
)
def test_an_extension_for_numpy_1_is_an_error_under_numpy_2(site, source, numpy, verdict):
    site.package("numpy", numpy)
    site.install("ext", "1.0", site.library("ext/_C.so", source), site.opener("ext"))
    load = site.check("ext")["load"]
    assert load["verdict"] == verdict
    assert ("install 'numpy<2'`, which downgrades numpy from 2.1.0" in (load["remedy"] or "")) == (
        verdict != "loads"
    )


def test_a_module_without_its_entry_point(site):
    site.install("ops", "1.0", site.library("ops/_C.so"), site.write("ops/__init__.py", "from . import _C"))
    assert "PyInit__C" in site.import_error("ops")
    assert (
        "ops/_C.so (ops 1.0) is imported as a module, but has no function PyInit__C" in site.verdict("ops")[0]
    )


def test_a_library_for_another_cuda_is_an_error_though_its_symbols_resolve(site):
    install_nccl(site, "nvidia-nccl-cu13", "2.28.9", exports=["ncclInit", "ncclRegister", "ncclNew" * 999])
    assert site.import_error("torch") == ""
    detail, remedy = site.verdict("torch")
    assert "a library for CUDA 13 stands in for one for CUDA 12" in detail
    assert remedy.startswith("Run `pip uninstall -y nvidia-nccl-cu13 && ")


def test_a_library_that_is_not_the_recorded_one(site):
    site.library(NCCL, defines("ncclRegister") + LARGE)
    (finding,) = site.complaints()
    assert finding["evidence"] == f"{NCCL} is not the file that nvidia-nccl-cu12 2.21.5 installed"
    site.library(NCCL, defines("ncclInit") + LARGE)
    assert wont_load(site, "torch", "ncclRegister")[1].endswith("--no-deps nvidia-nccl-cu12==2.21.5`")


def test_a_library_that_torch_needs_is_not_replaced_for_another_package(site):
    old = site.library("elsewhere/libnccl.so.91")
    files = site.library("speech/_C.so", "", [old]), site.opener("speech", "_C.so")
    site.install("speech", "4.4.0", *files, requires=["nvidia-nccl-cu12<2; extra == 'gpu'"])
    assert wont_load(site, "speech", "libnccl.so.91")[1].startswith("Run `pip install --upgrade speech")


def test_a_torch_on_the_python_path_is_blamed_and_the_environment_is_left_alone(sim, site):
    install_extension(site, "ext", "1.0", "c10_check_v6", ["torch==2.6.0"])
    other = Site(sim, prefix="other")
    library = other.library("torch/lib/libc10.so", defines("c10_check_v5"))
    files = (
        library,
        other.library("torch/_C.so", "", [library], rpath="$ORIGIN/lib"),
        other.opener("torch", "_C.so"),
    )
    other.install("torch", "2.5.1", *files)
    detail, remedy = wont_load(site, "ext", "c10_check_v6", env={"PYTHONPATH": str(other.folder)})
    assert f"torch 2.5.1 from {other.folder} on PYTHONPATH hides the installed torch 2.6.0" in detail
    assert remedy == "Run `unset PYTHONPATH`"


@pytest.mark.parametrize(("pattern", "verdict"), [("libnccl", "loads"), ("libcufft", "wont-load")])
def test_torch_preloads_the_libraries_that_its_source_names(site, pattern, verdict):
    site.library("torch/lib/libtorch_global_deps.so", calls("ncclInit"), [NCCL])
    site.write("torch/__init__.py", f"cuda_libs = ['{pattern}.so.*[0-9]']")
    assert site.check("torch")["load"]["verdict"] == verdict


@pytest.mark.parametrize(
    ("module", "distribution", "wanted"),
    [("jax", "jax-cuda13-plugin", "'jax[cuda12]'"), ("cupy", "cupy-cuda13x", "cupy-cuda12x")],
)
def test_a_gpu_that_is_too_old_for_cuda_13_gets_the_build_for_12(site, module, distribution, wanted):
    site.install(distribution, "1.0", site.opener(module))
    (verdict,) = site.check(module, "--gpu", "7.0")["gpus"]
    assert verdict["verdict"] == "wont-run"
    assert (
        f"uninstall -y {distribution} && {site.python} -m pip install {wanted} torch==2.6.0`"
        in verdict["detail"]
    )


def test_a_torch_for_cuda_on_amds_gpus_is_a_warning(sim, site):
    sim.set([])
    sim.plant(ROOT / "tests/data/amd/mi300.txt")
    (finding,) = site.complaints()
    assert finding["remedy"] == "Install a ROCm build from PyTorch's own index"


def test_jax_without_a_plug_in_is_a_warning(site):
    site.install("jax", "0.6.2", site.opener("jax"))
    (finding,) = site.complaints()
    assert finding["evidence"] == "jax 0.6.2 has no CUDA support, so it will not use the GPUs"


def test_tensorflow_without_cuda_runs_on_the_cpu(site):
    info = site.write("tensorflow/python/platform/build_info.py", "info = [('cuda_version', '11.8')]")
    files = site.library("tensorflow/libtensorflow_framework.so.2"), site.opener("tensorflow")
    site.install("tensorflow", "2.14.0", info, *files)
    (finding,) = site.complaints()
    assert finding["severity"] == "warning"
    assert "only on the CPU" in finding["evidence"]
    assert "needs libcudart.so.11.0" in finding["evidence"]


def test_tensorflow_for_the_cpu_is_not_passed_as_a_gpu_package(site):
    info = site.write("tensorflow/python/platform/build_info.py", "info = [('is_cuda_build', False)]")
    site.install("tensorflow-cpu", "2.20.0", info, site.opener("tensorflow"))
    (finding,) = site.complaints()
    assert finding["evidence"] == "tensorflow-cpu 2.20.0 has no CUDA support, so it will not use the GPUs"


def test_a_conda_package_is_named_as_the_owner(site):
    blas = site.library(site.prefix / "lib/libblas.so.93", defines("gemm"))
    extension = site.library("ext/_C.so", calls("gemm_64"), [blas, "torch/lib/libc10.so"], rpath=blas.parent)
    site.install("ext", "1.0", extension, site.opener("ext", "_C.so", first="import torch"))
    site.write(site.prefix / "conda-meta/libblas-3.9.0-h1_0.json", '{"files": ["lib/libblas.so.93"]}')
    detail, remedy = wont_load(site, "ext", "gemm_64")
    assert "libblas.so.93 (libblas 3.9.0)" in detail
    assert remedy.startswith(f"Run `conda update -p {site.prefix} libblas`")


@pytest.mark.parametrize(
    "path",
    ["torch/lib/libextra.so", "nvidia_nccl_cu12-2.21.5.dist-info/RECORD", "../../../conda-meta/a-1-0.json"],
)
def test_a_damaged_file_that_is_not_needed_is_a_warning_that_names_it(site, path):
    damaged = site.write(path)
    damaged.write_bytes((site.folder / NCCL).read_bytes()[:3000])
    report = site.check("torch")
    assert report["load"]["verdict"] == "loads"
    assert damaged.name in " ".join(report["warnings"])
    assert [(one["severity"], damaged.name in one["evidence"]) for one in site.complaints()] == [
        ("warning", True)
    ]


def test_python_gets_the_same_report(sim, site):
    (site.folder / NCCL).unlink()
    script = f"""
        report = gpudibs.check("torch", python="{site.python}", no_import=True)
        print(report.ok, report.load.verdict, report.load.detail, report.load.remedy)
    """
    assert sim.python(script).stdout == "False wont-load {detail} {remedy}\n".format(
        **site.check("torch")["load"]
    )
