#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "gpudibs/machine.hpp"
#include "gpudibs/status.hpp"

namespace gpudibs {

struct Warning {
  enum class Area : std::uint8_t { driver, devices, mask, source, site };

  Area area;
  Problem problem;
};

/// The result of reading a machine: the public Machine, and details that only the library uses.
struct ProbeResult {
  Machine machine{};
  std::vector<Warning> warnings{};  ///< `machine.warnings` again, each with its area, cause and remedy
  Status saved{};  ///< the claims, queue, host and warnings of a saved `gpudibs status --json`
  std::optional<Time> saved_at{};  ///< the time of a saved status, if its file gives one

  void warn(Warning::Area area, Problem problem) {
    machine.warnings.push_back(to_string(problem));
    warnings.push_back({area, std::move(problem)});
  }
};

}  // namespace gpudibs
