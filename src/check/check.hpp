#pragma once

#include "gpudibs/check.hpp"
#include "gpudibs/request.hpp"
#include "select/select.hpp"

namespace gpudibs {

/// `check`, on a machine that has been read already.
CheckReport check_on(const std::string& target, const Machine& machine, const Options& options);

/// What tells `select` where the request's binaries won't run. It reads them once.
BinaryFilter binary_filter(const Request& request, const Options& options);

}  // namespace gpudibs
