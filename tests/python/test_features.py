import platform
import re
from pathlib import Path

import pytest
from simulator import MISMATCH, ROOT, gpu

MXNET_NAMES = """CUDA CUDNN NCCL CUDA_RTC TENSORRT CPU_SSE CPU_SSE2 CPU_SSE3 CPU_SSE4_1 CPU_SSE4_2 CPU_SSE4A CPU_AVX
CPU_AVX2 OPENMP SSE F16C JEMALLOC BLAS_OPEN BLAS_ATLAS BLAS_MKL BLAS_APPLE LAPACK MKLDNN OPENCV CAFFE PROFILER
DIST_KVSTORE CXX14 SIGNAL_HANDLER DEBUG"""

x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it uses x86 compiler flags")


def features(sim, *arguments, **options):
    return {one["name"]: one for one in sim.json("features", *arguments, **options)["features"]}


def enabled(sim, *arguments, **options):
    return {name for name, one in features(sim, *arguments, **options).items() if one["enabled"]}


def compile_with(sim, source, *flags):
    (sim.folder / "lib.cpp").write_text(f"#include <gpudibs/build_features.hpp>\n{source}\n")
    sim.execute(
        [
            "g++",
            "-Wall",
            "-Wextra",
            "-Wpedantic",
            "-Werror",
            f"-I{ROOT}/include",
            "lib.cpp",
            "-o",
            "lib",
            *flags,
        ]
    )
    return sim.folder / "lib"


def test_the_mxnet_interface(sim):
    sim.python(f"""
        import collections, copy, pickle, pytest
        features = gpudibs.Features()
        assert isinstance(features, collections.OrderedDict)
        assert list(features)[:30] == {MXNET_NAMES.split()}
        assert repr(features) == repr(gpudibs.feature_list())
        assert repr(features).startswith("[✔ CUDA, ")
        assert features.is_enabled("cuda") and not features.is_enabled("Signal_Handler")
        assert "580.65.06" in features["CUDA"].detail
        pytest.raises(RuntimeError, features.is_enabled, "cdua").match("CDUA")
        own = gpudibs.Features(gpudibs)
        assert own.is_enabled("CXX14") and own["CUDA"].detail.startswith("not compiled in")
        assert [name for name in ("NCCL", "CUDA_RTC", "MKLDNN", "OPENCV") if own[name].state != "off"] == []
        assert own == own.copy() == copy.deepcopy(own) == pickle.loads(pickle.dumps(own)) != features
    """)


def test_every_name_is_in_the_manual(sim):
    manual = (ROOT / "docs/features.md").read_text()
    assert [name for name in features(sim) if f"`{name}`" not in manual] == []


def test_the_cpu_agrees_with_the_kernel(sim):
    flags = re.search(r"^(?:flags|Features)\s*:(.*)", Path("/proc/cpuinfo").read_text(), re.M)[1].split()
    renamed = {"sse3": "pni", "amx": "amx_tile", "neon": "asimd"}
    for name, feature in features(sim).items():
        if name.startswith("CPU_") or name in ("SSE", "F16C"):
            flag = name.removeprefix("CPU_").lower()
            assert feature["enabled"] == (renamed.get(flag, flag) in flags), name


def test_emulation_is_no_feature(sim):
    formats = {"GPU_BF16", "GPU_TF32", "GPU_FP8", "GPU_FP4"}
    assert enabled(sim) & formats == formats - {"GPU_FP4"}
    sim.set([gpu(), gpu(major=7, minor=5)])
    assert "not native on GPU 1" in features(sim)["GPU_BF16"]["detail"]
    assert "GPU_BF16" in enabled(sim, env={"CUDA_VISIBLE_DEVICES": "0"})
    sim.set([gpu(major=None)])
    assert features(sim)["GPU_BF16"]["detail"] == "unknown for GPU 0"


def test_libraries_are_found_without_loading_them(sim):
    sim.write_system({"site/tensorrt_libs/libnvinfer.so.10": "not loadable", "conda/lib/libcaffe.so": ""})
    assert not {"TENSORRT", "CAFFE"} & enabled(sim)
    assert {"TENSORRT", "CAFFE"} <= enabled(
        sim, env={"PYTHONPATH": f"{sim.sysroot}/site", "CONDA_PREFIX": f"{sim.sysroot}/conda"}
    )


def test_require(sim):
    sim.run("features", "--require", "cuda,CXX14")
    assert "unknown" in sim.run("features", "--require", "CDUA", code=2).stderr
    sim.set([gpu()], fail={"nvmlInit_v2": MISMATCH})
    assert "CUDA is off" in sim.run("features", "--require", "CUDA", code=1).stderr


@x86
@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("-std=c++11", "DEBUG"),
        ("-O2 -flto -DNDEBUG -DWITH_CUDA -fopenmp -DUSE_FLASH", "CUDA OPENMP FLASH CXX14"),
        (
            "-mavx2 -mfma -DNDEBUG -DUSE_FLASH=0",
            "CPU_SSE3 CPU_SSE4_1 CPU_SSE4_2 CPU_AVX CPU_AVX2 CPU_FMA CXX14",
        ),
    ],
)
def test_a_record_survives_strip_and_gc_sections(sim, flags, expected):
    source = "GPUDIBS_EMBED_FEATURES(GPUDIBS_FEATURE(FLASH, USE_FLASH));"
    library = compile_with(
        sim, source, *flags.split(), "-shared", "-fPIC", "-fdata-sections", "-Wl,--gc-sections"
    )
    sim.execute(["strip", "--strip-all", library])
    assert enabled(sim, library) == {"CPU_SSE", "CPU_SSE2", "SSE", *expected.split()}


def test_a_library_can_query_its_own_record(sim):
    source = """
        GPUDIBS_EMBED_FEATURES(GPUDIBS_FEATURE(JPEG, 9.6) GPUDIBS_FEATURE(DEBUG, 0));
        using gpudibs::built_with;
        int main() { return !built_with("jpeg") || built_with("JP") || built_with("CUDA") || built_with("DEBUG"); }
    """
    program = compile_with(sim, source)
    sim.execute([program])
    assert features(sim, program)["JPEG"]["detail"] == "compiled in: 9.6"


def test_the_stored_form_of_version_one_opens(sim):
    sim.execute(["as", ROOT / "tests/data/features-v1.s", "-o", "old.o"])
    found = features(sim, "old.o")
    assert (found["CUDA"]["detail"], found["OWN"]["enabled"]) == ("FORCE_CPU=1 is set", True)


def test_without_a_record_it_says_what_is_inferred(sim):
    found = features(
        sim, compile_with(sim, 'void f() { _Pragma("omp parallel") f(); }', "-fopenmp", "-shared", "-fPIC")
    )
    assert found["OPENMP"] == {
        "name": "OPENMP",
        "enabled": True,
        "detail": "inferred: it needs libgomp.so.1",
        "state": "on",
    }
    assert found["CPU_AVX2"]["detail"].startswith("can't be known")


def test_on_off_and_unknown(sim):
    source = 'const char* mark(void) { return "ONEDNN_VERBOSE"; }'
    sim.execute(["gcc", "-shared", "-fPIC", "-s", "-x", "c", "-", "-o", "libstatic.so"], input=source)
    sim.run("features", "libstatic.so", "--require", "MKLDNN")
    said = sim.run("features", "libstatic.so", "--require", "NCCL,CXX14", code=1)
    assert re.findall(r"gpudibs: (\w+ is \w+)", said.stderr) == ["NCCL is off", "CXX14 is unknown"]
    assert "? CXX14" in said.stdout
