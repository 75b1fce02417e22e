#pragma once

#include <string>

namespace gpudibs::platform {

/// The login name, printable, or the number where there is none.
std::string user_name(unsigned uid);

}  // namespace gpudibs::platform
