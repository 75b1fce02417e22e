#pragma once

#include <string>

namespace gpudibs::platform {

/// A C++ symbol's name as it reads in source code. Any other symbol is returned unchanged.
std::string demangle(const std::string& symbol);

}  // namespace gpudibs::platform
