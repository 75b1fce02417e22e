#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gpudibs/machine.hpp"
#include "gpudibs/request.hpp"

namespace gpudibs {

enum class Reason : std::uint8_t {
  hidden,
  excluded,
  faulty,
  unavailable,
  claimed,
  busy,
  memory,
  power,
  utilization,
  temperature,
  capability,
  name,
  vendor,
  topology,
  binary,
  outranked,
};

struct Picked {
  Device device;       ///< with only the readings that the request called for
  std::string detail;  ///< the figures that decided
};

struct PassedOver {
  Device device;
  Reason reason;
  std::string detail;
};

/// The answer to a request. Every candidate is in one of the two lists.
struct Decision {
  std::vector<Picked> picked{};           ///< best first; empty if the request can't be met in full
  std::vector<PassedOver> passed_over{};  ///< by index
  std::string summary{};
  std::vector<std::string> warnings{};

  explicit operator bool() const { return !picked.empty(); }
};

/// Chooses among a machine's devices. Pure: it reads no driver, variable, claim or file, so it refuses
/// `binaries`.
Decision select(const Machine& machine, const Request& request);

/// The summary, then a line for each device.
std::string explain(const Decision& decision);

/// A value for CUDA_VISIBLE_DEVICES in the caller's environment: numbers where certain, else UUIDs.
std::string visible_devices(const Decision& decision);

using Environment = std::vector<std::pair<std::string, std::string>>;

enum class Naming : std::uint8_t { numbers_where_certain, uuids };

/// The variables that confine a child process to the picked devices.
Environment environment(const Decision& decision, Naming naming = Naming::numbers_where_certain);

std::string_view to_string(Reason reason);

}  // namespace gpudibs
