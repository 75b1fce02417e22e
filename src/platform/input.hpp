#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "gpudibs/probe.hpp"

namespace gpudibs::platform {

/// The content of a file that the user named, or of standard input for `-`. A stream can be read only once,
/// so its content is kept for later calls. Throws an InputError, which calls the file `noun`.
std::string read_input(const std::string& path, std::size_t limit, std::string_view noun,
                       const Options& options);

/// Whether two such paths lead to one file or stream, as `-` and `/dev/stdin` do.
bool is_same_input(const std::string& first, const std::string& second);

/// The path as messages show it.
std::string input_name(const std::string& path);

}  // namespace gpudibs::platform
