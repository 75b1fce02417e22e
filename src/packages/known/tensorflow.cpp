#include "base/python_source.hpp"
#include "base/version.hpp"
#include "packages/known/known.hpp"

namespace gpudibs::packages {
namespace {

std::optional<int> cuda_of_tensorflow(const PythonEnvironment& environment, const Package& package) {
  const std::string info = environment.read(package.module, "python/platform/build_info.py");
  return major_version(quoted_after(info, "'cuda_version'").value_or(""));
}

bool tensorflow_has_cuda(const PythonEnvironment& environment, const Package& package) {
  return cuda_of_tensorflow(environment, package).has_value();
}

}  // namespace

const KnownPackage known_tensorflow{
    .module = "tensorflow",
    .required_files = "libtensorflow_framework.so _pywrap_tensorflow_internal.so",
    .global_file = "libtensorflow_framework.so",
    .opener = "libtensorflow_framework.so",
    .opened_later = "libcudart libcublas libcublasLt libcufft libcusolver libcusparse libcudnn",
    .operation = &python_source::tensorflow_operation,
    .always_examined = true,
    .works_without_cuda = true,
    .cuda_major = cuda_of_tensorflow,
    .has_cuda = tensorflow_has_cuda};

}  // namespace gpudibs::packages
