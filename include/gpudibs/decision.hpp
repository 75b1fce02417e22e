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
  Device device;       ///< measurements that the request did not need, such as power, may be absent
  std::string detail;  ///< why the device was picked, in words, such as its free memory
};

struct PassedOver {
  Device device;
  Reason reason;
  std::string detail;
};

/// The answer to a request. Each GPU or MIG slice is either in `picked` or in `passed_over`.
struct Decision {
  std::vector<Picked> picked{};           ///< best first; empty if the request can't be met in full
  std::vector<PassedOver> passed_over{};  ///< sorted by index
  std::string summary{};
  std::vector<std::string> warnings{};

  explicit operator bool() const { return !picked.empty(); }
};

/// Chooses among a given machine's devices. It reads no driver, variable, claim or file, and so refuses a
/// request that has `binaries`.
Decision select(const Machine& machine, const Request& request);

/// A decision as text: its summary, and a line for each device that says why it was picked or passed over.
std::string explain(const Decision& decision);

/// The picked devices as a value for CUDA_VISIBLE_DEVICES: their numbers if it is certain how CUDA numbers
/// them, and otherwise their UUIDs.
std::string visible_devices(const Decision& decision);

/// The indices of the picked devices, as in `0,2`.
std::string picked_labels(const Decision& decision, std::string_view separator = ",");

using Environment = std::vector<std::pair<std::string, std::string>>;

enum class Naming : std::uint8_t { numbers_where_certain, uuids };

/// The variables that confine a child process to the picked devices.
Environment environment(const Decision& decision, Naming naming = Naming::numbers_where_certain);

std::string_view to_string(Reason reason);

}  // namespace gpudibs
