#pragma once

#include <string_view>
#include <vector>

#include "gpudibs/sweep.hpp"

namespace gpudibs::json {

/// The most result values that are kept for one job, and the most result columns in a sweep's table.
inline constexpr std::size_t most_result_names = 1000;

struct JobValues {
  std::vector<ResultValue> values{};  ///< the scalars in the file's order, and then the lists
  std::size_t left_out = 0;           ///< how many values were dropped, as too many or too long
};

/// The values of a job's JSON object. `NaN` and `Infinity`, which Python writes, become strings. Throws
/// InputError.
JobValues read_result(std::string_view content);

}  // namespace gpudibs::json
