#include "features/catalogue.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "gpudibs/features.hpp"

namespace gpudibs {

std::span<const KnownFeature> known_features() {
  static constexpr auto table = std::to_array<KnownFeature>({
      {"CUDA", FeatureKind::vendor, "libcuda libcudart libcublas libtorch_cuda", "",
       "cuda~ErrorInsufficientDriver"},
      {"CUDNN", FeatureKind::library, "libcudnn", "cudnnCreate", "CUDNN~_LOGDEST_DBG"},
      {"NCCL", FeatureKind::library, "libnccl", "ncclCommInitRank", "nccl~AllReduce"},
      {"CUDA_RTC", FeatureKind::library, "libnvrtc", "nvrtc~CompileProgram", "nvrtc~CompileProgram"},
      {"TENSORRT", FeatureKind::library, "libnvinfer", "create~InferRuntime_INTERNAL",
       "create~InferRuntime_INTERNAL"},
      {"CPU_SSE", FeatureKind::cpu, "sse"},
      {"CPU_SSE2", FeatureKind::cpu, "sse2"},
      {"CPU_SSE3", FeatureKind::cpu, "pni"},
      {"CPU_SSE4_1", FeatureKind::cpu, "sse4_1"},
      {"CPU_SSE4_2", FeatureKind::cpu, "sse4_2"},
      {"CPU_SSE4A", FeatureKind::cpu, "sse4a"},
      {"CPU_AVX", FeatureKind::cpu, "avx"},
      {"CPU_AVX2", FeatureKind::cpu, "avx2"},
      {"OPENMP", FeatureKind::library, "libgomp libomp libiomp5", "GOMP_parallel __kmpc_fork_call",
       "GOMP~_SPINCOUNT KMP~_DEVICE_THREAD_LIMIT"},
      {"SSE", FeatureKind::cpu, "sse"},
      {"F16C", FeatureKind::cpu, "f16c"},
      {"JEMALLOC", FeatureKind::library, "libjemalloc", "je_mallocx", "<jemalloc~>:"},
      {"BLAS_OPEN", FeatureKind::library, "libopenblas libopenblas64_ libscipy_openblas libscipy_openblas64_",
       "openblas_get_config", "OPENBLAS~_THREAD_TIMEOUT"},
      {"BLAS_ATLAS", FeatureKind::library, "libatlas libsatlas libtatlas", "ATL_buildinfo"},
      {"BLAS_MKL", FeatureKind::library, "libmkl_rt libmkl_core", "mkl_serv_", "MKL~_CBWR"},
      {"BLAS_APPLE", FeatureKind::library, "Accelerate"},
      {"LAPACK", FeatureKind::library, "liblapack libopenblas libmkl_rt", "dpotrf_ LAPACKE_dpotrf"},
      {"MKLDNN", FeatureKind::library, "libdnnl libmkldnn", "dnnl_primitive_execute mkldnn_primitive_create",
       "ONEDNN~_VERBOSE DNNL~_VERBOSE MKLDNN~_VERBOSE onednn~_verbose"},
      {"OPENCV", FeatureKind::library, "libopencv_core", "_ZN2cv3Mat", "OPENCV~_CPU_DISABLE"},
      {"CAFFE", FeatureKind::library, "libcaffe"},
      {"PROFILER", FeatureKind::build},
      {"DIST_KVSTORE", FeatureKind::build},
      {"CXX14", FeatureKind::build},
      {"SIGNAL_HANDLER", FeatureKind::build},
      {"DEBUG", FeatureKind::build},
      {"CPU_FMA", FeatureKind::cpu, "fma"},
      {"CPU_AVX512F", FeatureKind::cpu, "avx512f"},
      {"CPU_AVX512BW", FeatureKind::cpu, "avx512bw"},
      {"CPU_AVX512VL", FeatureKind::cpu, "avx512vl"},
      {"CPU_AVX512_VNNI", FeatureKind::cpu, "avx512_vnni"},
      {"CPU_AMX", FeatureKind::cpu, "amx_tile"},
      {"CPU_NEON", FeatureKind::cpu, "asimd"},
      {"CPU_SVE", FeatureKind::cpu, "sve"},
      {"ROCM", FeatureKind::vendor, "libamdhip64", ".hip_fatbin", "hip~ErrorNoBinaryForGpu"},
      {"METAL", FeatureKind::vendor},
      {"GPU_BF16", FeatureKind::gpu},
      {"GPU_TF32", FeatureKind::gpu},
      {"GPU_FP8", FeatureKind::gpu},
      {"GPU_FP4", FeatureKind::gpu},
      {"XPU", FeatureKind::vendor, "libze_loader libsycl libtorch_xpu"},
  });
  return table;
}

std::vector<std::string> marks_in(std::string_view list) {
  return transformed(text::words(list), [](std::string_view word) {
    std::string mark(word);
    std::erase(mark, '~');
    return mark;
  });
}

Feature find_feature(const std::vector<Feature>& features, std::string_view name) {
  const std::string wanted = text::upper(name);
  const auto found = std::ranges::find(features, wanted, &Feature::name);
  if (found != features.end()) return *found;
  throw InputError(text::format("feature {} is unknown", text::quote(wanted)),
                   "Choose from " + text::join(transformed(features, &Feature::name), ", "));
}

bool is_enabled(const std::vector<Feature>& features, std::string_view name) {
  return find_feature(features, name).enabled;
}

std::string to_string(const Feature& feature) {
  return std::array{"✔ ", "✖ ", "? "}.at(static_cast<std::size_t>(feature.state())) + feature.name;
}

}  // namespace gpudibs
