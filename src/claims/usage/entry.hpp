#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// One claim's line in the usage log. docs/formats.md has the format.
namespace gpudibs::claims {

/// Times are in milliseconds.
struct UsageEntry {
  struct Gpu {
    std::uint32_t id;  ///< a hash of its key
    int thousandths;
  };

  std::int64_t start = 0;  ///< Unix time
  std::int64_t length = 0;
  std::int64_t idle = 0;
  std::int64_t waited = 0;
  bool hold = false;
  std::vector<Gpu> gpus{};
  std::string user{};
};

inline constexpr std::string_view usage_version = "1";

/// It begins with its line break, so a torn line can't swallow the next. `length` and `idle` don't change its
/// size.
std::string to_usage_line(const UsageEntry& entry);

/// Fills in `entry`, whose storage it reuses. Returns false for a line that is torn, or of another version.
bool parse_usage_line(std::string_view line, UsageEntry& entry);

}  // namespace gpudibs::claims
