#include "base/python_source.hpp"
#include "base/version.hpp"
#include "packages/known/known.hpp"
#include "platform/path.hpp"

namespace gpudibs::packages {
namespace {

/// conda's cupy has no CUDA version in its name; the environment's `cuda-version` package gives it.
std::optional<int> cuda_of_cupy(const PythonEnvironment& environment, const Package& /*package*/) {
  constexpr std::string_view prefix = "cuda-version-";
  const auto records = platform::entries_of(environment.python().prefix + "/conda-meta", prefix);
  if (records.empty()) return std::nullopt;
  return major_version(platform::base_name(records.front()).substr(prefix.size()));
}

}  // namespace

const KnownPackage known_cupy{.module = "cupy",
                              .required_files = "runtime.cpython nvrtc.cpython cublas.cpython",
                              .opener = "nvrtc.cpython",
                              .opened_later = "libnvrtc",
                              .on_conda = "cupy",
                              .on_pypi = "cupy-cuda{}x",
                              .operation = &python_source::cupy_operation,
                              .always_examined = true,
                              .compiles_kernels = true,
                              .needs_gpu = true,
                              .cuda_major = cuda_of_cupy,
                              .how_to_get_build = how_to_switch_cuda};

}  // namespace gpudibs::packages
