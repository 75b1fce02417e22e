#pragma once

#include <cstddef>
#include <string>

#include "gpudibs/sweep.hpp"

namespace gpudibs::cli {

/// A row for each job, or of a large sweep for those that failed; then the ends of their logs, and the
/// totals.
std::string sweep_table(const SweepReport& report, const JobList& jobs,
                        const std::optional<std::string>& sort, std::size_t width);

}  // namespace gpudibs::cli
