#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <system_error>

// The standard streams, for the command. The library never prints.
namespace gpudibs::platform {

enum class Stream : std::uint8_t { out, err };

/// Writes to standard output or standard error, and flushes it.
[[nodiscard]] std::error_code write_stream(Stream stream, std::string_view text);

bool is_tty(Stream stream);

/// The terminal's width in columns; nothing if the stream is not a terminal.
std::optional<std::size_t> terminal_width(Stream stream);

std::optional<std::size_t> terminal_height(Stream stream);

inline constexpr std::string_view enter_full_screen = "\x1B[?1049h\x1B[?25l\x1B[?7l";
inline constexpr std::string_view leave_full_screen = "\x1B[?7h\x1B[?25h\x1B[?1049l";

/// Switches the terminal to its alternate screen, with no cursor and no wrapping. It is restored on
/// destruction, and when a signal ends or stops the process. A resize interrupts `wait_for_any`.
class FullScreen {
 public:
  FullScreen();
  FullScreen(const FullScreen&) = delete;
  FullScreen& operator=(const FullScreen&) = delete;
  ~FullScreen();
};

}  // namespace gpudibs::platform
