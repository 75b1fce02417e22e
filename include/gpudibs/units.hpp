#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace gpudibs {

using Bytes = std::uint64_t;
using Seconds = std::chrono::duration<double>;
using Time = std::chrono::system_clock::time_point;

inline namespace literals {
constexpr Bytes operator""_KiB(unsigned long long count) {
  return count << 10U;
}
constexpr Bytes operator""_MiB(unsigned long long count) {
  return count << 20U;
}
constexpr Bytes operator""_GiB(unsigned long long count) {
  return count << 30U;
}
}  // namespace literals

/// An amount of GPU memory: bytes, or a share of each GPU's usable memory.
class Size {
 public:
  constexpr Size(Bytes bytes) : bytes_(bytes), bare_(bytes > 0 && bytes < 1_KiB) {}

  template <class Number>
    requires std::is_signed_v<Number>
  constexpr Size(Number bytes)
      : bytes_(bytes > 0 ? static_cast<Bytes>(bytes) : 0), bare_(bytes != 0 && bytes_ < 1_MiB) {}

  /// A share of each GPU's usable memory. Throws InputError if `percent` is outside 0 to 100.
  static Size percent(double percent);

  /// The size in bytes on a GPU with this much usable memory. Absent if the size is a percentage and `usable`
  /// is absent.
  [[nodiscard]] std::optional<Bytes> of(std::optional<Bytes> usable) const;

  /// Whether the size seems to lack its unit, as in `.mem = 20`: it is not 0, and is a signed number below 1
  /// MiB or `Bytes` below 1 KiB. A request with such a size is refused.
  [[nodiscard]] constexpr bool is_bare() const { return bare_; }

  constexpr bool operator==(const Size& other) const {
    return bytes_ == other.bytes_ && percent_ == other.percent_;
  }

 private:
  friend Size parse_size(std::string_view text);

  Bytes bytes_;
  bool bare_;
  std::optional<double> percent_;
};

/// A CUDA compute capability.
struct Capability {
  int major = 0;
  int minor = 0;

  auto operator<=>(const Capability&) const = default;
};

/// Reads `20G`, `1.5 GiB`, `512mb` or `50%`. Units are binary in any spelling; a bare number is refused.
Size parse_size(std::string_view text);

/// Reads `90` (seconds), `250ms`, `30s`, `10m`, `2h` or `1d`.
Seconds parse_duration(std::string_view text);

/// Reads `8.6`, `8` or `sm_86`.
Capability parse_capability(std::string_view text);

/// Formats a size as `512 MiB` or `79.2 GiB`.
std::string format_size(Bytes bytes);

/// Formats a duration as `45s`, `3m 20s` or `2h 05m`.
std::string format_duration(Seconds duration);

/// Formats a compute capability as `8.6`.
std::string to_string(Capability capability);

}  // namespace gpudibs
