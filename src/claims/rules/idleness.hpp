#pragma once

#include <map>
#include <string>

#include "claims/record.hpp"

namespace gpudibs::claims {

/// How long a claim's GPUs must show no work before `status` warns that the claim is idle.
inline constexpr Seconds long_idle = std::chrono::hours(1);

/// Tracks how long a claim's GPUs have shown no work. Memory that merely stays allocated is not work. A GPU
/// whose load is unknown counts as working.
class Idleness {
 public:
  explicit Idleness(Seconds now) : last_work_(now) {}

  /// Takes a new reading of the machine into account, and returns the time since the last sign of work.
  Seconds update(const Record& claim, const Machine& machine, Seconds now);

 private:
  Seconds last_work_;
  std::map<std::string, std::optional<Bytes>> used_;  // each GPU's used memory at the last reading
};

}  // namespace gpudibs::claims
