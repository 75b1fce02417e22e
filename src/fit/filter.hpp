#pragma once

#include "gpudibs/check.hpp"
#include "gpudibs/request.hpp"
#include "select/select.hpp"

namespace gpudibs {

/// Reads the binaries that the request says its GPUs must be able to run, and returns the filter by which
/// `select` rejects the other GPUs. The binaries are read only once.
BinaryFilter binary_filter(const Request& request, const Options& options);

}  // namespace gpudibs
