#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "gpudibs/policy.hpp"

// The names that frameworks give devices, such as `cuda:1`.
namespace gpudibs {

/// As `parse_device_policy`, but gives nothing for text that names no device.
std::optional<DevicePolicy> policy_named(std::string_view device);

/// The GPUs that a policy's `idx` counts, each at the position of its ordinal. A position with no GPU is
/// null.
std::vector<const Device*> numbered_for(const DevicePolicy& policy, const Machine& machine);

}  // namespace gpudibs
