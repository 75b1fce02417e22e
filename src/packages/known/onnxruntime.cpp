#include "base/python_source.hpp"
#include "packages/known/known.hpp"

namespace gpudibs::packages {
namespace {

bool onnxruntime_has_cuda(const PythonEnvironment& environment, const Package& /*package*/) {
  return !environment.libraries_named("libonnxruntime_providers_cuda.so").empty();
}

}  // namespace

const KnownPackage known_onnxruntime{
    .module = "onnxruntime",
    .required_files = "libonnxruntime_providers_shared.so libonnxruntime_providers_cuda.so",
    .global_file = "libonnxruntime_providers_shared.so",
    .operation = &python_source::onnxruntime_operation,
    .has_cuda = onnxruntime_has_cuda};

}  // namespace gpudibs::packages
