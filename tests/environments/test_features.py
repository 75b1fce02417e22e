"""`gpudibs features` against what real packages report of their own builds."""

import json
import subprocess

from environments.catalogue import Case
from environments.install import install
from simulator import BUILD

PACKAGES = (
    "torch==2.16.0 xgboost==3.0.2 opencv-python-headless==4.12.0.88 numpy==2.1.3 scipy==1.15.3 scikit-learn==1.6.1"
    " pyarrow==20.0.0 onnxruntime==1.22.0 tensorflow-cpu==2.19.0 faiss-cpu==1.11.0"
)
CPU = (
    "{'CPU_' + name: name in baseline for name in ('SSE', 'SSE2', 'SSE3', 'SSE4_1', 'SSE4_2', 'AVX', 'AVX2')}"
)
BLAS = "{'BLAS_OPEN': 'openblas' in blas, 'BLAS_MKL': 'mkl' in blas, 'BLAS_APPLE': 'accelerate' in blas, 'LAPACK': True}"
# Each script leaves the package's own word on some features in `own`.
REPORTS = {
    "torch": """
b = it.backends
own = dict(CUDA=b.cuda.is_built(), CUDNN=b.cudnn.is_available(), MKLDNN=b.mkldnn.is_available(), BLAS_MKL=b.mkl.is_available(),
    OPENMP=b.openmp.is_available(), NCCL=it.distributed.is_nccl_available(), ROCM=bool(it.version.hip), XPU=bool(it.version.xpu),
    LAPACK=it._C.has_lapack, CXX14="C++ Version: 20" in it.__config__.show())
""",
    "xgboost": "b = it.build_info(); own = dict(CUDA=b['USE_CUDA'], NCCL=b['USE_NCCL'], OPENMP=b['USE_OPENMP'], DEBUG=b['DEBUG'])",
    "cv2": f"""
import re
b = it.getBuildInformation()
baseline = re.search("Baseline:(.*)", b)[1].split()
own = {CPU} | dict(OPENCV=True, CUDA="NVIDIA CUDA" in b, CUDNN="cuDNN" in b, OPENMP="OpenMP" in re.search("Parallel framework.*", b)[0],
    BLAS_OPEN="openblas" in b, CXX14=int(re.search(r"C\\+\\+ standard: *(\\d+)", b)[1]) >= 14)
""",
    "numpy": f"""
b = it.show_config("dicts")
baseline, blas = b["SIMD Extensions"]["baseline"], b["Build Dependencies"]["blas"]["name"]
own = {CPU} | {BLAS}
""",
    "scipy": f"blas = it.show_config('dicts')['Build Dependencies']['blas']['name']; own = {BLAS}",
    "sklearn": "from sklearn.utils._openmp_helpers import _openmp_parallelism_enabled as has; own = dict(OPENMP=has())",
    "pyarrow": """
import importlib.util
own = dict(JEMALLOC="jemalloc" in it.supported_memory_backends(), CUDA=bool(importlib.util.find_spec("pyarrow._cuda")))
""",
    "onnxruntime": """
b = " ".join(it.get_available_providers())
own = dict(CUDA="CUDA" in b, TENSORRT="Tensorrt" in b, MKLDNN="Dnnl" in b, ROCM="ROCM" in b, DEBUG="type=Debug" in it.get_build_info())
""",
    "tensorflow": """
b = it.sysconfig.get_build_info()
own = dict(CUDA=b["is_cuda_build"], CUDNN="cudnn_version" in b, ROCM=b["is_rocm_build"], TENSORRT=b["is_tensorrt_build"])
""",
    "faiss": "own = dict(CUDA='GPU' in it.get_compile_options(), OPENMP=it.omp_get_max_threads() > 0)",
}


def test_nothing_is_wrongly_on_or_off():
    python = install(Case("ten-packages", [f"install {PACKAGES}"], "torch")) / "bin/python"
    wrong, counts = [], {"on": 0, "off": 0, "unknown": 0}
    for package, script in REPORTS.items():
        source = f"import json, {package} as it\n{script}\nprint(json.dumps(own))"
        own = json.loads(subprocess.check_output([python, "-c", source]))
        command = [BUILD / "bin/gpudibs", "features", package, "--json"]
        ours = json.loads(subprocess.check_output(command, env={"VIRTUAL_ENV": python.parents[1]}))[
            "features"
        ]
        for feature in (one for one in ours if one["name"] in own):
            counts[feature["state"]] += 1
            if feature["state"] == ("off" if own[feature["name"]] else "on"):
                wrong.append((package, feature))
    print(counts)
    assert wrong == []
    assert counts["on"] + counts["off"] > counts["unknown"]
