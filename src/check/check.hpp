#pragma once

#include "gpudibs/check.hpp"
#include "gpudibs/request.hpp"
#include "select/select.hpp"

namespace gpudibs {

/// `won't run on GPU 0: ...` for the first visible GPU on which the target won't run, with no remedy.
std::optional<std::string> why_it_wont_run(const std::string& target, const Machine& machine,
                                           const Options& options);

/// What tells `select` where the request's binaries won't run. It reads them once.
BinaryFilter binary_filter(const Request& request, const Options& options);

}  // namespace gpudibs
