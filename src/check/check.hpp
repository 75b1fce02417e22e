#pragma once

#include "gpudibs/check.hpp"
#include "gpudibs/request.hpp"
#include "select/select.hpp"

namespace gpudibs {

/// Reads a request's binaries once, and returns the filter by which `select` rejects GPUs that can't run
/// them.
BinaryFilter binary_filter(const Request& request, const Options& options);

}  // namespace gpudibs
