#pragma once

#include <optional>
#include <string>

namespace gpudibs::platform {

/// The path of the program that this process runs.
std::optional<std::string> own_executable();

/// The `gpudibs` command, for the helper processes that the library starts. It is looked for beside the
/// program or library that holds this code, and then on PATH. It may be of another release.
std::optional<std::string> find_gpudibs_program();

}  // namespace gpudibs::platform
