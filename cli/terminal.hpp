#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "platform/terminal.hpp"

namespace gpudibs::cli {

using platform::Stream;

enum class Style : std::uint8_t { plain = 0, bold = 1, dim = 2, red = 31, green = 32, yellow = 33 };

/// Unbuffered. Throws Error if a result can't be written.
void write(Stream stream, std::string_view text);

/// A line of the result.
void print(const std::string& line);

/// A line on standard error, after the program's name.
void say(const std::string& line);

void warn(const std::vector<std::string>& warnings);

bool is_terminal(Stream stream);

/// The terminal's width, or 80.
std::size_t columns(Stream stream);

/// Colours text, if the stream is a terminal and NO_COLOR is not set.
std::string paint(std::string_view text, Style style, Stream stream = Stream::out);

/// Cut or padded to exactly `width` columns.
std::string left(std::string_view text, std::size_t width);
std::string right(std::string_view text, std::size_t width);

/// Broken into lines at blanks. The caller has used `indent` columns of the first; the others get that many.
std::string wrap(std::string_view text, std::size_t indent, std::size_t width);

/// Rows of cells in aligned columns, under a bold first row. The last column is cut to fit `width`.
std::string grid(const std::vector<std::vector<std::string>>& rows, std::size_t width);

/// `width` columns, of which `fraction` are filled.
std::string bar(double fraction, std::size_t width, Style style, Stream stream = Stream::out);

}  // namespace gpudibs::cli
