#pragma once

#include "gpudibs/check.hpp"
#include "gpudibs/request.hpp"
#include "select/select.hpp"

namespace gpudibs {

/// What tells `select` where the request's binaries won't run. It reads them once.
BinaryFilter binary_filter(const Request& request, const Options& options);

}  // namespace gpudibs
