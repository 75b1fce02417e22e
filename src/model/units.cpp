#include "gpudibs/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"

namespace gpudibs {
namespace {

/// Splits text such as `1.5 GiB` into its number and its unit in lower case. Absent if the number is
/// negative.
std::optional<std::pair<double, std::string>> quantity(std::string_view text) {
  text = text::trim(text);
  if (text.starts_with('-')) return std::nullopt;
  const std::optional<double> number = text::take_decimal(text);
  if (!number) return std::nullopt;
  return std::pair(*number, text::lower(text::trim(text)));
}

std::optional<double> bytes_in(std::string_view unit) {
  if (unit == "b") return 1;
  const std::size_t power = std::string_view("kmgt").find(unit.front());
  unit.remove_prefix(1);
  const bool known = unit.empty() || unit == "b" || unit == "i" || unit == "ib";
  if (power == std::string_view::npos || !known) return std::nullopt;
  return static_cast<double>(1_KiB << (10 * power));
}

}  // namespace

Size Size::percent(double percent) {
  if (std::isnan(percent) || percent < 0 || percent > 100) {
    throw InputError(text::format("{:g}% is not a share of memory", percent), "Give 0% to 100%");
  }
  Size size(0);
  size.percent_ = percent;
  return size;
}

std::optional<Bytes> Size::of(std::optional<Bytes> usable) const {
  if (!percent_) return bytes_;
  if (!usable || *percent_ == 100) return usable;
  return static_cast<Bytes>(static_cast<double>(*usable) * (*percent_ / 100));
}

Size parse_size(std::string_view text) {
  if (const auto parsed = quantity(text)) {
    const auto& [number, unit] = *parsed;
    if (unit.empty()) {
      throw InputError(text::quote(text) + " has no unit", text::format("Write {0}G or {0}M", number));
    }
    if (unit == "%") return Size::percent(number);
    if (const std::optional<double> scale = bytes_in(unit)) {
      if (number * *scale >= 0x1p60) throw InputError(text::quote(text) + " is too large a size");
      Size size(static_cast<Bytes>(number * *scale));
      size.bare_ = false;
      return size;
    }
  }
  throw InputError(text::quote(text) + " is not a size", "Write it like 20G, 1.5GiB, 512M or 50%");
}

Seconds parse_duration(std::string_view text) {
  using Unit = std::pair<std::string_view, double>;
  static constexpr std::array<Unit, 7> units{
      {{"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}}};
  const std::string lower = text::lower(text::trim(text));
  std::string_view rest = lower;
  double total = 0;
  for (double last_unit = 1e9; true;) {
    const std::optional<double> number = rest.starts_with('-') ? std::nullopt : text::take_decimal(rest);
    const std::string_view word = rest.substr(0, rest.find_first_of("0123456789."));
    rest.remove_prefix(word.size());
    const auto* const unit = std::ranges::find(units, text::trim(word), &Unit::first);
    // Units must descend, and only a lone number may lack one: the 30 in `1h30` could be minutes or seconds.
    if (!number || unit == units.end() || unit->second >= last_unit ||
        (unit->first.empty() && last_unit < 1e9))
      throw InputError(text::quote(text) + " is not a time", "Write it like 90, 30s, 10m or 1h30m");
    last_unit = unit->second;
    total += *number * unit->second;
    if (total > 1e9) throw InputError(text::quote(text) + " is too long a time");
    if (rest.empty()) return Seconds(total);
  }
}

Capability parse_capability(std::string_view text) {
  std::string_view rest = text::trim(text);
  if (rest.starts_with("sm_")) {
    const int number = text::to_integer(rest.substr(3)).value_or(0);
    if (number >= 10 && number < 300) return {number / 10, number % 10};
  } else {
    const int major = text::to_integer(text::take_until(rest, '.')).value_or(0);
    const int minor = rest.empty() ? 0 : text::to_integer(rest).value_or(-1);
    if (major >= 1 && major < 30 && minor >= 0 && minor <= 9) return {major, minor};
  }
  throw InputError(text::quote(text) + " is not a compute capability", "Write it like 8.6 or sm_86");
}

std::string format_size(Bytes bytes) {
  const auto amount = static_cast<double>(bytes);
  if (bytes >= 1_GiB) return text::format("{:.1f} GiB", amount / 1_GiB);
  if (bytes >= 1_MiB || bytes == 0) return text::format("{} MiB", bytes / 1_MiB);
  if (bytes >= 1_KiB) return text::format("{} KiB", bytes / 1_KiB);
  return text::format("{} B", bytes);
}

std::string format_duration(Seconds duration) {
  if (duration.count() > 0 && duration.count() < 10) return text::format("{:.2g}s", duration.count());
  const auto seconds = std::chrono::round<std::chrono::seconds>(
                           duration.count() > 0 ? std::min(duration, Seconds(1e15)) : Seconds(0))
                           .count();
  if (seconds < 60) return text::format("{}s", seconds);
  if (seconds < 3600) return text::format("{}m {:02}s", seconds / 60, seconds % 60);
  if (seconds < 86400) return text::format("{}h {:02}m", seconds / 3600, seconds / 60 % 60);
  return text::format("{}d {:02}h", seconds / 86400, seconds / 3600 % 24);
}

std::string to_string(Capability capability) {
  return text::format("{}.{}", capability.major, capability.minor);
}

}  // namespace gpudibs
