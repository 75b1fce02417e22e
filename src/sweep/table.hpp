#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/columns.hpp"
#include "gpudibs/sweep.hpp"

// A sweep's report as a table for people. `sort` names a result; a leading minus puts the highest first.
namespace gpudibs::sweeps {

struct Summary {
  text::Rows rows;   ///< a heading and the jobs, or empty; of a large sweep, only the best and some failures
  std::string text;  ///< why jobs failed, the ends of their logs, and the totals
  std::vector<std::string> warnings;
};

/// The short table and the totals that are shown when a sweep ends.
Summary summarize(const SweepReport& report, const std::optional<std::string>& sort);

/// Every job with all its parameters and results, and the earlier results too. Throws InputError if `sort`
/// names no column.
Summary tabulate(const SweepReport& report, const std::optional<std::string>& sort);

}  // namespace gpudibs::sweeps
