#pragma once

#include <string>
#include <vector>

#include "gpudibs/sweep.hpp"

namespace gpudibs::jobs {

inline constexpr std::size_t largest_result = 16_MiB;

/// What a job wrote to $GPUDIBS_RESULT. If some or all of it can't be given, that is added to `note`.
std::vector<ResultValue> read_result_file(const std::string& path, std::string& note);

}  // namespace gpudibs::jobs
