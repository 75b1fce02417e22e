#pragma once

#include <string>

namespace gpudibs::platform {

/// A C++ symbol as it reads in source; any other as it is.
std::string demangle(const std::string& symbol);

}  // namespace gpudibs::platform
