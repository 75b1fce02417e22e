#include "packages/known/known.hpp"

namespace gpudibs::packages {

const KnownPackage known_onnxruntime{
    .module = "onnxruntime",
    .required_files = "libonnxruntime_providers_shared.so libonnxruntime_providers_cuda.so",
    .global_file = "libonnxruntime_providers_shared.so"};

}  // namespace gpudibs::packages
