#include "base/checksum.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"

namespace gpudibs::text {
namespace {

std::uint64_t checksum_of(const Framing& framing, std::string_view text) {
  return hash(text) >> (64 - (4 * framing.digits));
}

}  // namespace

std::string add_checksum(const Framing& framing, std::string_view text) {
  return text::format("{:0{}x}{}{}", checksum_of(framing, text), framing.digits, framing.separator, text);
}

std::optional<std::string_view> strip_checksum(const Framing& framing, std::string_view framed) {
  if (framed.size() < framing.digits || !framed.substr(framing.digits).starts_with(framing.separator))
    return std::nullopt;
  const std::string_view text = framed.substr(framing.digits + framing.separator.size());
  const auto stored = to_integer<std::uint64_t>(framed.substr(0, framing.digits), 16);
  return stored == checksum_of(framing, text) ? std::optional(text) : std::nullopt;
}

}  // namespace gpudibs::text
