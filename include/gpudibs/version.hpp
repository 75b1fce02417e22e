#pragma once

#include <string_view>

namespace gpudibs {

// The build and the Python package read their version from this line.
inline constexpr std::string_view version = "0.3.0";

}  // namespace gpudibs
