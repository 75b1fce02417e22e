"""`check` and `features` on what nvcc makes and on what vendors ship."""

import json
import re
import sys
import zipfile
from collections import Counter

import pytest
from binaries import verdicts
from real import CUOBJDUMP, NVCC, PACKAGES, PIP_TOOLKIT, SYSTEM_TOOLKIT, wheel
from simulator import gpu

KERNEL = "__global__ void fill(int* out) { *out = 1; }\nvoid launch(int* out) { fill<<<1, 1>>>(out); }\n"
CUDA_13_GPUS = "7.5,8.0,8.6,8.9,9.0,10.0,10.3,12.0"
NO = "wont-run"


def assert_agrees_with_cuobjdump(sim, path):
    ours = Counter()
    for images in sim.json("check", path, code=None)["targets"][0]["files"][0]["images"]:
        if images["placing"] == "fatbin" and images["kind"] != "lto":
            ours[images["kind"], re.sub(r"\D", "", images["architecture"])] += images["count"]
    listing = sim.execute([CUOBJDUMP, "-lelf", "-lptx", path]).stdout
    assert ours == Counter(
        (kind, number) for number, kind in re.findall(r"\.sm_(\d+)[af]?\.(cubin|ptx)$", listing, re.M)
    )
    assert ours


def nvcc(sim, *flags, source=KERNEL):
    (sim.folder / "kernel.cu").write_text(source)
    sim.execute([NVCC, "-Xcompiler=-fPIC", f"-L{PIP_TOOLKIT}/lib", *flags])


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("-c -arch=sm_80", {"7.5": NO, "8.6": "native", "9.0": "jit"}),
        ("-shared -gencode=arch=compute_90a,code=sm_90a", {"9.0": "native", "10.0": NO}),
        (
            "-shared -gencode=arch=compute_100f,code=sm_100f --compress-mode=size",
            {"10.3": "native", "12.0": NO},
        ),
        ("-lib -gencode=arch=compute_80,code=compute_80 --compress-mode=speed", {"8.0": "jit"}),
        ("-shared -rdc=true -arch=sm_80", {"8.0": "native", "9.0": NO}),
        ("-fatbin -arch=sm_120 -Xfatbin=-compress-all", {"12.1": "native", "10.0": NO}),
    ],
)
def test_kernels(sim, flags, expected):
    nvcc(sim, *flags.split(), "kernel.cu", "-o", "out")
    gpus = ",".join(expected)
    assert verdicts(sim, "out", "--gpu", gpus) == list(expected.values())
    assert set(verdicts(sim, "out", "--gpu", gpus, "--driver", "575")) == {NO}
    assert_agrees_with_cuobjdump(sim, "out")


@pytest.mark.parametrize(("target", "verdict"), [("100", "native"), ("100f", "native"), ("100a", NO)])
def test_a_bare_cubin_for_one_gpu_does_not_suit_its_family(sim, target, verdict):
    nvcc(sim, "-cubin", f"-arch=sm_{target}", "kernel.cu")
    assert verdicts(sim, "kernel.cubin", "--gpu", "10.0,10.3", "--driver", "580") == ["native", verdict]


@pytest.mark.parametrize(
    "packing", [[], ["-Xfatbin=-compress-all"], ["-Xfatbin=-compress-all", "--compress-mode=speed"]]
)
def test_a_link_stub_counts_for_nothing(sim, packing):
    nvcc(sim, "-c", "-gencode=arch=compute_90,code=sm_90", "kernel.cu")
    nvcc(sim, "-shared", *packing, "kernel.o", "-o", "out")
    assert verdicts(sim, "out", "--gpu", "7.5,9.0") == [NO, "native"]
    nvcc(
        sim,
        "-shared",
        "-arch=sm_120",
        *packing,
        "kernel.cu",
        "-o",
        "out",
        source="int host_only() { return 1; }",
    )
    assert verdicts(sim, "out", "--gpu", "9.0") == ["no-gpu-code"]


def vendor_libraries():
    folders = [*PACKAGES.glob("nvidia/*/lib"), SYSTEM_TOOLKIT / "lib64"]
    patterns = [
        "libcublas.so.13",
        "libcublasLt.so.13",
        "libcufft.so.12",
        "libcudnn_*.so.9",
        "libnccl.so.2",
        "libcusparse.so.12",
    ]
    return sorted(path for folder in folders for pattern in patterns for path in folder.glob(pattern))


@pytest.mark.parametrize(
    "path", vendor_libraries(), ids=lambda path: f"{path.parent.parent.name}-{path.name}"
)
def test_a_vendors_library_raises_no_false_alarm(sim, path):
    (report,) = sim.json("check", path, "--gpu", CUDA_13_GPUS, "--driver", "580")["targets"]
    if any(not images["stub"] for file in report["files"] for images in file["images"]):
        assert "partial" not in [gpu["verdict"] for gpu in report["gpus"]]
        assert verdicts(sim, path, "--gpu", "3.5") == [NO]
        assert verdicts(sim, path, "--gpu", "8.0", "--driver", "535") == [NO]
        assert_agrees_with_cuobjdump(sim, path)


def test_torch_runs_where_it_says_it_does(sim):
    flags = sim.execute([sys.executable, "-c", "import torch; print(torch._C._cuda_getArchFlags())"]).stdout
    gpus = ",".join(re.findall(r"sm_\d+", flags))
    assert set(
        verdicts(sim, "torch", "--gpu", gpus, "--driver", "580", env={"PYTHONPATH": str(PACKAGES)})
    ) <= {"native", "partial"}
    assert verdicts(sim, PACKAGES / "torch", "--gpu", "7.0") == [NO]


def test_doctor_computes_with_each_framework(sim):
    """torch is built for CUDA, and so is tried on the simulated GPU, where it must fail. The others use the CPU."""

    def findings():
        found = sim.json("doctor", code=None, env={"VIRTUAL_ENV": sys.prefix})["findings"]
        return [(one["area"], one["severity"], one["evidence"]) for one in found]

    sim.set([gpu()])
    found = findings()
    assert [(area, "fails on GPU 0" in said) for area, severity, said in found if severity == "error"] == [
        ("torch", True)
    ]
    assert {area for area, severity, _ in found if severity == "warning"} == {"jax", "tensorflow"}
    sim.running()
    right = {area for area, _, said in findings() if "multiplies and convolves correctly on the CPU" in said}
    assert right == {"torch", "jax", "tensorflow", "onnxruntime"}


@pytest.mark.parametrize("name", ["cupy_cuda12x", "nvidia_curand_cu12"])
def test_cuda_12_wheels(sim, name):
    (report,) = sim.json("check", wheel(name), "--gpu", "6.0,7.0,8.6,9.0,12.0", "--driver", "575")["targets"]
    assert set(verdicts(sim, wheel(name), "--gpu", "8.0", "--driver", "470")) == {NO}
    with zipfile.ZipFile(wheel(name)) as zipped:
        path = zipped.extract(report["files"][0]["name"], sim.folder)
    assert (
        sim.json("check", path, code=None)["targets"][0]["files"][0]["images"] == report["files"][0]["images"]
    )
    assert_agrees_with_cuobjdump(sim, path)


def assert_consistent(sim, target, own_word, at_least):
    """What is inferred must be true, and what is true but not inferred must be marked as unknown."""
    inferred = {
        one["name"]: one for one in sim.json("features", target)["features"] if one["name"] in own_word
    }
    found = {name for name, one in inferred.items() if one["enabled"]}
    assert at_least <= found <= {name for name, on in own_word.items() if on}
    assert [name for name, one in inferred.items() if own_word[name] and one["state"] == "off"] == []


def test_inference_agrees_with_mxnet(sim):
    with zipfile.ZipFile(wheel("mxnet")) as zipped:
        zipped.extractall(sim.folder)
    script = """
        import ctypes as c, json
        class Feature(c.Structure):
            _fields_ = [("name", c.c_char_p), ("enabled", c.c_bool)]
        features, count = c.POINTER(Feature)(), c.c_size_t()
        c.CDLL("mxnet/libmxnet.so").MXLibInfoFeatures(c.byref(features), c.byref(count))
        print(json.dumps({one.name.decode(): one.enabled for one in features[:count.value]}))
    """
    own_word = json.loads(sim.python(script).stdout)
    del own_word["SSE"]  # MXNet never sets it
    assert_consistent(sim, "mxnet/libmxnet.so", own_word, {"BLAS_OPEN", "OPENMP", "LAPACK"})


def test_inference_agrees_with_torch(sim):
    script = """
        import json, torch.backends as b, torch.distributed as d, torch
        print(json.dumps({"CUDA": b.cuda.is_built(), "CUDNN": b.cudnn.is_available(), "NCCL": d.is_nccl_available(),
            "OPENMP": b.openmp.is_available(), "BLAS_MKL": b.mkl.is_available(), "MKLDNN": b.mkldnn.is_available(),
            "ROCM": bool(torch.version.hip)}))
    """
    assert_consistent(
        sim, PACKAGES / "torch", json.loads(sim.python(script).stdout), {"CUDA", "CUDNN", "NCCL", "OPENMP"}
    )
