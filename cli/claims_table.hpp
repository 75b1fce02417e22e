#pragma once

#include <cstddef>
#include <string>

#include "gpudibs/status.hpp"

namespace gpudibs::cli {

/// The claims and the queue, each after an empty line; nothing if there are none.
std::string claims_table(const Status& status, std::size_t width);

/// Each GPU's processes, the largest first.
std::string processes_table(const Status& status, std::size_t width);

}  // namespace gpudibs::cli
