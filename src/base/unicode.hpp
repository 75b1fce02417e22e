#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gpudibs::text {

/// Makes untrusted text safe to show, as one line of UTF-8. Bad bytes and control characters become U+FFFD.
std::string printable(std::string_view text);

/// Makes text printable, shortens it and puts it in quotes, for naming a bad value in a message.
std::string quote(std::string_view text);

/// Replaces invalid UTF-8, and drops terminal escape sequences and control characters other than tab and LF.
std::string plain_text(std::string_view text);

/// How many terminal columns printable text takes.
std::size_t width(std::string_view text);

/// Cuts printable text to at most `columns` terminal columns, ending it with an ellipsis if it was cut.
std::string shorten(std::string_view text, std::size_t columns);

}  // namespace gpudibs::text
