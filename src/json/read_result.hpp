#pragma once

#include <string_view>
#include <vector>

#include "gpudibs/sweep.hpp"

namespace gpudibs::json {

/// The values of a job's JSON object, in its order. `NaN` and `Infinity`, which Python writes, become
/// strings. Throws InputError.
std::vector<ResultValue> read_result(std::string_view content);

}  // namespace gpudibs::json
