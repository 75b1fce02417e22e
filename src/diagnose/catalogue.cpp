#include "diagnose/catalogue.hpp"

#include <algorithm>
#include <array>

#include "gpudibs/errors.hpp"
#include "gpudibs/features.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"
#include "text/unicode.hpp"

namespace gpudibs {

std::span<const KnownFeature> known_features() {
  static constexpr auto table = std::to_array<KnownFeature>({
      {"CUDA", Ground::vendor, "libcuda libcudart libcublas libtorch_cuda"},
      {"CUDNN", Ground::library, "libcudnn", "cudnnCreate"},
      {"NCCL", Ground::library, "libnccl", "ncclCommInitRank"},
      {"CUDA_RTC", Ground::library, "libnvrtc", "nvrtcCompileProgram"},
      {"TENSORRT", Ground::library, "libnvinfer", "createInferRuntime_INTERNAL"},
      {"CPU_SSE", Ground::cpu, "sse"},
      {"CPU_SSE2", Ground::cpu, "sse2"},
      {"CPU_SSE3", Ground::cpu, "pni"},
      {"CPU_SSE4_1", Ground::cpu, "sse4_1"},
      {"CPU_SSE4_2", Ground::cpu, "sse4_2"},
      {"CPU_SSE4A", Ground::cpu, "sse4a"},
      {"CPU_AVX", Ground::cpu, "avx"},
      {"CPU_AVX2", Ground::cpu, "avx2"},
      {"OPENMP", Ground::library, "libgomp libomp libiomp5", "GOMP_parallel __kmpc_fork_call"},
      {"SSE", Ground::cpu, "sse"},
      {"F16C", Ground::cpu, "f16c"},
      {"JEMALLOC", Ground::library, "libjemalloc", "je_mallocx"},
      {"BLAS_OPEN", Ground::library, "libopenblas libopenblas64_ libscipy_openblas libscipy_openblas64_",
       "openblas_get_config"},
      {"BLAS_ATLAS", Ground::library, "libatlas libsatlas libtatlas", "ATL_buildinfo"},
      {"BLAS_MKL", Ground::library, "libmkl_rt libmkl_core", "mkl_serv_"},
      {"BLAS_APPLE", Ground::library, "Accelerate"},
      {"LAPACK", Ground::library, "liblapack libopenblas libmkl_rt", "dpotrf_ LAPACKE_dpotrf"},
      {"MKLDNN", Ground::library, "libdnnl libmkldnn", "dnnl_primitive_execute mkldnn_primitive_create"},
      {"OPENCV", Ground::library, "libopencv_core", "_ZN2cv3Mat"},
      {"CAFFE", Ground::library, "libcaffe"},
      {"PROFILER", Ground::build},
      {"DIST_KVSTORE", Ground::build},
      {"CXX14", Ground::build},
      {"SIGNAL_HANDLER", Ground::build},
      {"DEBUG", Ground::build},
      {"CPU_FMA", Ground::cpu, "fma"},
      {"CPU_AVX512F", Ground::cpu, "avx512f"},
      {"CPU_AVX512BW", Ground::cpu, "avx512bw"},
      {"CPU_AVX512VL", Ground::cpu, "avx512vl"},
      {"CPU_AVX512_VNNI", Ground::cpu, "avx512_vnni"},
      {"CPU_AMX", Ground::cpu, "amx_tile"},
      {"CPU_NEON", Ground::cpu, "asimd"},
      {"CPU_SVE", Ground::cpu, "sve"},
      {"ROCM", Ground::vendor, "libamdhip64", ".hip_fatbin"},
      {"METAL", Ground::vendor},
      {"GPU_BF16", Ground::gpu},
      {"GPU_TF32", Ground::gpu},
      {"GPU_FP8", Ground::gpu},
      {"GPU_FP4", Ground::gpu},
  });
  return table;
}

bool is_enabled(const std::vector<Feature>& features, std::string_view name) {
  const std::string wanted = text::upper(name);
  const auto found = std::ranges::find(features, wanted, &Feature::name);
  if (found != features.end()) return found->enabled;
  std::vector<std::string> names;
  names.reserve(features.size());
  for (const Feature& feature : features) names.push_back(feature.name);
  throw InputError(
      text::format("feature {} is unknown: choose from {}", text::quote(wanted), text::join(names, ", ")));
}

std::string to_string(const Feature& feature) {
  return (feature.enabled ? "✔ " : "✖ ") + feature.name;
}

}  // namespace gpudibs
