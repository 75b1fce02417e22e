#pragma once

#include <string>
#include <string_view>

#include "gpudibs/decision.hpp"

namespace gpudibs {

/// The indices of what was picked, as in `0,2`.
std::string picked_labels(const Decision& decision, std::string_view separator = ",");

}  // namespace gpudibs
