#include "claims/usage/entry.hpp"

#include <algorithm>

#include "base/checksum.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "claims/record.hpp"

namespace gpudibs::claims {
namespace {

constexpr text::Framing usage_framing{8, " "};

/// Removes and returns a line's next field. The value is capped, so that summing a whole log can't overflow.
std::int64_t take_milliseconds(std::string_view& line) {
  return std::clamp<std::int64_t>(text::to_integer<std::int64_t>(text::take_until(line, ' ')).value_or(0), 0,
                                  1ULL << 44U);
}

}  // namespace

std::string to_usage_line(const UsageEntry& entry) {
  const auto gpus = transformed(entry.gpus, [](const UsageEntry::Gpu& gpu) {
    return text::format("{:x}:{}", gpu.id, gpu.thousandths);
  });
  const std::string fields =
      text::format("{} {:012} {:012} {} {} {} {}", entry.start, entry.length, entry.idle, entry.waited,
                   entry.hold ? "hold" : "job", text::join(gpus, ","), text::printable(entry.user));
  return text::format("\n{} {}", usage_version, text::add_checksum(usage_framing, fields));
}

bool parse_usage_line(std::string_view line, UsageEntry& entry) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (text::take_until(line, ' ') != usage_version) return false;
  line = text::strip_checksum(usage_framing, line).value_or("");
  if (line.empty()) return false;
  for (std::int64_t* time : {&entry.start, &entry.length, &entry.idle, &entry.waited})
    *time = take_milliseconds(line);
  entry.hold = text::take_until(line, ' ') == "hold";
  entry.gpus.clear();
  for (std::string_view gpus = text::take_until(line, ' '); !gpus.empty();) {
    const auto id = text::to_integer<std::uint32_t>(text::take_until(gpus, ':'), 16).value_or(0);
    entry.gpus.push_back(
        {id, std::clamp(text::to_integer(text::take_until(gpus, ',')).value_or(0), 0, whole_gpu)});
  }
  entry.user = line;
  return true;
}

}  // namespace gpudibs::claims
