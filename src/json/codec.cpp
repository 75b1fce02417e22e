#include "json/codec.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"

namespace gpudibs::json {
namespace {

bool is_utf8(const std::string& text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return true;
  const auto written = [&](Json::error_handler_t bad_bytes) {
    return Json(text).dump(-1, ' ', false, bad_bytes);
  };
  return written(Json::error_handler_t::ignore) == written(Json::error_handler_t::replace);
}

}  // namespace

Json Codec<std::string>::encode(const std::string& text) {
  if (is_utf8(text)) return text;
  std::string hex;
  for (const char c : text) hex += text::format("{:02x}", static_cast<unsigned char>(c));
  return {{"hex", hex}};
}

std::string Codec<std::string>::decode(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  const auto hex = json.at("hex").get<std::string>();
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2)
    bytes += static_cast<char>(text::to_integer(hex.substr(at, 2), 16).value_or(0));
  return bytes;
}

}  // namespace gpudibs::json
