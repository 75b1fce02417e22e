#pragma once

#include <string_view>

namespace gpudibs::platform {

/// Whether the CPU has an instruction set and the system has enabled it. `flag` is Linux's name for it.
bool cpu_supports(std::string_view flag);

}  // namespace gpudibs::platform
