#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/columns.hpp"
#include "gpudibs/sweep.hpp"

// A report for people. `sort` names a result, after a minus for the highest first.
namespace gpudibs::sweeps {

struct Summary {
  text::Rows
      rows;  ///< with a heading; of a large sweep only the best and the first failures. It can be empty
  std::string text;  ///< why jobs failed, the ends of their logs, and the totals
  std::vector<std::string> warnings;
};

/// For the end of a sweep.
Summary summarize(const SweepReport& report, const std::optional<std::string>& sort);

/// Every job with all its parameters and results, and the earlier results too. Throws InputError if `sort`
/// names no column.
Summary tabulate(const SweepReport& report, const std::optional<std::string>& sort);

}  // namespace gpudibs::sweeps
