#include "base/version.hpp"
#include "packages/known/known.hpp"

namespace gpudibs::packages {
namespace {

std::optional<int> cuda_of_tensorflow(const PythonEnvironment& environment, const Package& package) {
  const std::string info = environment.read(package.module, "python/platform/build_info.py");
  return major_version(quoted_after(info, "'cuda_version'").value_or(""));
}

}  // namespace

const KnownPackage known_tensorflow{
    .module = "tensorflow",
    .required_files = "libtensorflow_framework.so _pywrap_tensorflow_internal.so",
    .global_file = "libtensorflow_framework.so",
    .opener = "libtensorflow_framework.so",
    .opened_later = "libcudart libcublas libcublasLt libcufft libcusolver libcusparse libcudnn",
    .always_examined = true,
    .works_without_cuda = true,
    .cuda_major = cuda_of_tensorflow};

}  // namespace gpudibs::packages
