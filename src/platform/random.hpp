#pragma once

#include <cstdint>
#include <string>

namespace gpudibs::platform {

/// Unpredictable, and different in a forked child.
std::uint64_t random_number();

/// Ten hex digits.
std::string random_id();

}  // namespace gpudibs::platform
