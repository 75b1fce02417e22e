#include "base/python_source.hpp"
#include "base/version.hpp"
#include "packages/known/known.hpp"

namespace gpudibs::packages {
namespace {

std::string build_info(const PythonEnvironment& environment, const Package& package) {
  return environment.read(package.module, "python/platform/build_info.py");
}

std::optional<int> cuda_of_tensorflow(const PythonEnvironment& environment, const Package& package) {
  return major_version(quoted_after(build_info(environment, package), "'cuda_version'").value_or(""));
}

/// A build that does not describe itself is given the benefit of the doubt.
bool tensorflow_has_cuda(const PythonEnvironment& environment, const Package& package) {
  return cuda_of_tensorflow(environment, package) || build_info(environment, package).empty();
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
