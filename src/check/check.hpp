#pragma once

#include "gpudibs/check.hpp"
#include "gpudibs/request.hpp"
#include "select/select.hpp"

namespace gpudibs {

/// Makes the filter with which `select` rejects the GPUs where a request's binaries won't run. The binaries
/// are read once, by this call.
BinaryFilter binary_filter(const Request& request, const Options& options);

}  // namespace gpudibs
