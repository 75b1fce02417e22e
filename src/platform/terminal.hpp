#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <system_error>

// The standard streams, for the command. The library never prints.
namespace gpudibs::platform {

enum class Stream : std::uint8_t { out, err };

/// Unbuffered.
[[nodiscard]] std::error_code write_stream(Stream stream, std::string_view text);

bool is_tty(Stream stream);

/// In columns; nothing if the stream is no terminal.
std::optional<std::size_t> terminal_width(Stream stream);

}  // namespace gpudibs::platform
