#include "packages/known/known.hpp"

namespace gpudibs::packages {

const KnownPackage known_triton{
    .module = "triton", .required_files = "libtriton.so", .compiles_kernels = true, .is_optional_part = true};

}  // namespace gpudibs::packages
