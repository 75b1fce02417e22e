#pragma once

#include <string>
#include <vector>

#include "gpudibs/sweep.hpp"

namespace gpudibs::jobs {

inline constexpr std::size_t largest_result = 16_MiB;

/// The values that a job wrote to $GPUDIBS_RESULT. If any can't be read, the reason is added to `note`.
std::vector<ResultValue> read_result_file(const std::string& path, std::string& note);

}  // namespace gpudibs::jobs
