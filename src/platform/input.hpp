#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "gpudibs/probe.hpp"

namespace gpudibs::platform {

/// Reads a file that the user named, or standard input for `-`. A stream can be read only once, so its
/// content is cached for later calls. Throws InputError; `noun` says what kind of file is too large.
std::string read_input(const std::string& path, std::size_t limit, std::string_view noun,
                       const Options& options);

/// Whether two input paths lead to the same file or stream, as `-` and `/dev/stdin` do.
bool is_same_input(const std::string& first, const std::string& second);

/// An input's name for messages: its printable path, or "standard input" for `-`.
std::string input_name(const std::string& path);

}  // namespace gpudibs::platform
