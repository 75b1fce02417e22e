#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gpudibs::text {

/// Others' text made safe to show: valid UTF-8 on one line, with U+FFFD for bad bytes and control characters.
std::string printable(std::string_view text);

/// Printable, in quotes, and cut short if long: for naming a bad value in a message.
std::string quote(std::string_view text);

/// Replaces what is not UTF-8, and drops terminal escape sequences and controls other than tab and LF.
std::string plain_text(std::string_view text);

/// Terminal columns that printable text takes.
std::size_t width(std::string_view text);

/// Printable text cut, with an ellipsis, to at most `columns`.
std::string shorten(std::string_view text, std::size_t columns);

}  // namespace gpudibs::text
