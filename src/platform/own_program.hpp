#pragma once

#include <optional>
#include <string>

namespace gpudibs::platform {

/// The path of the program that this process runs.
std::optional<std::string> own_executable();

/// The path of the shared library that holds this code, or of the program if the code is linked into that.
std::optional<std::string> own_binary();

/// Whether `path` belongs to root, this user or the owner of `binary`. In /tmp, anyone can plant a file.
bool has_trusted_owner(const std::string& path, const std::string& binary);

/// The path of the `gpudibs` command, which the library starts as a helper process. It is looked for beside
/// `own_binary()`, then where pip installed it, and then on PATH. Its version may differ from this library's.
std::optional<std::string> find_gpudibs_program();

}  // namespace gpudibs::platform
