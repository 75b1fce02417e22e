#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace gpudibs::text {

/// How a stored format guards its text against torn writes: a checksum, `separator`, and then the text.
struct Framing {
  std::size_t digits;  ///< the checksum is this many leading hex digits, at most 16, of the text's `hash`
  std::string_view separator;
};

std::string add_checksum(const Framing& framing, std::string_view text);

/// The text that `add_checksum` was given, or nothing if the checksum is missing or wrong.
std::optional<std::string_view> strip_checksum(const Framing& framing, std::string_view framed);

}  // namespace gpudibs::text
