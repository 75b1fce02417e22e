#pragma once

#include <map>
#include <string>

#include "claims/record.hpp"

namespace gpudibs::claims {

/// From when on `status` warns.
inline constexpr Seconds long_idle = std::chrono::hours(1);

/// Follows how long a claim's GPUs have shown no work. Memory that merely stays allocated is not work, and
/// whatever the driver does not tell is.
class Idleness {
 public:
  explicit Idleness(Seconds now) : last_work_(now) {}

  /// Takes in a reading, and returns the time since the last sign of work.
  Seconds update(const Record& claim, const Machine& machine, Seconds now);

 private:
  Seconds last_work_;
  std::map<std::string, std::optional<Bytes>> used_;  // at the last reading, by GPU
};

}  // namespace gpudibs::claims
