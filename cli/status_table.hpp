#pragma once

#include <cstddef>
#include <string>

#include "gpudibs/status.hpp"

namespace gpudibs::cli {

/// The status for people, in at most `width` columns (or 80, if that is less).
std::string status_table(const Status& status, std::size_t width, bool with_warnings);

}  // namespace gpudibs::cli
