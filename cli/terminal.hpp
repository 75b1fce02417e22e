#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/columns.hpp"
#include "gpudibs/units.hpp"
#include "platform/terminal.hpp"

namespace gpudibs::cli {

using platform::Stream;

enum class Style : std::uint8_t { plain = 0, bold = 1, dim = 2, red = 31, green = 32, yellow = 33 };

/// Writes without buffering. Throws Error if a write to standard output fails.
void write(Stream stream, std::string_view text);

/// Writes a line to standard output.
void print(const std::string& line);

/// Writes a line to standard error, after `gpudibs: `.
void say(const std::string& line);

void warn(const std::vector<std::string>& warnings);

bool is_terminal(Stream stream);

/// The terminal's width in columns, or 80 if that is unknown.
std::size_t columns(Stream stream);

/// Colours text, if the stream is a terminal and NO_COLOR is not set.
std::string paint(std::string_view text, Style style, Stream stream = Stream::out);

/// Text aligned to the left or the right, and cut or padded to exactly `width` columns.
std::string left(std::string_view text, std::size_t width);
std::string right(std::string_view text, std::size_t width);

/// Breaks text into lines of `width` columns. Each line but the first is indented by `indent`. The first is
/// shorter by `indent`, to leave room for what the caller has already put on it.
std::string wrap(std::string_view text, std::size_t indent, std::size_t width);

/// Lays out rows of cells in aligned columns, with the first row in bold. Each line is cut to fit `width`.
std::string grid(const text::Rows& rows, std::size_t width);

/// A horizontal bar that is `width` columns wide, of which the first `fraction` is filled.
std::string bar(double fraction, std::size_t width, Style style, Stream stream = Stream::out);

/// The time from `since` to `now`, rounded down to seconds, as in `3m 20s`.
std::string age(Time since, Time now);

/// A remaining time, rounded up to seconds, as in `3m 20s left`.
std::string time_left(Seconds remaining);

}  // namespace gpudibs::cli
