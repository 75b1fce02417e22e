#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The lines of the usage log. docs/formats.md has the format.
namespace gpudibs::claims {

/// One claim's use of GPUs, as the usage log records it. Times are in milliseconds.
struct UsageEntry {
  struct Gpu {
    std::uint32_t id;  ///< a hash of the GPU's UUID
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

/// The entry's line in the log. It begins with a line break, so a torn line can't swallow the next. Its size
/// does not depend on `length` or `idle`, so it can be overwritten in place.
std::string to_usage_line(const UsageEntry& entry);

/// Parses a line into `entry`, reusing its storage. Returns false if the line is torn or of another version.
bool parse_usage_line(std::string_view line, UsageEntry& entry);

}  // namespace gpudibs::claims
