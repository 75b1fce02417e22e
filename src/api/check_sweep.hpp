#pragma once

#include "gpudibs/sweep.hpp"

namespace gpudibs {

/// Throws what `sweep` would before it makes its folder, and runs nothing.
void check_sweep(const Request& request, const JobList& jobs, const Sweep& settings, const Options& options);

}  // namespace gpudibs
