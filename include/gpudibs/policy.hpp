#pragma once

#include <cstdint>
#include <optional>

#include "gpudibs/pick.hpp"

namespace gpudibs {

/// Where a program wants to compute.
struct DevicePolicy {
  bool gpu = true;
  std::optional<int> idx{};  ///< an ordinal; absent for the best GPU

  bool operator==(const DevicePolicy&) const = default;
};

/// This thread's override, or else the process's policy, which starts as GPUDIBS_DEVICE says. There is one
/// for the whole process, which Python and every library that links gpudibs share. Once Python code has
/// used `device_policy()`, this takes the GIL on Python's threads, so hold no lock that a holder of the GIL
/// may want.
DevicePolicy get_device_policy();

void set_device_policy(const DevicePolicy& policy);

/// Overrides the policy on this thread while it lives.
class ScopedDevicePolicy {
 public:
  explicit ScopedDevicePolicy(const DevicePolicy& policy);
  ScopedDevicePolicy(const ScopedDevicePolicy&) = delete;
  ScopedDevicePolicy& operator=(const ScopedDevicePolicy&) = delete;
  ~ScopedDevicePolicy();

 private:
  std::uint64_t outer_;  // the override that this one replaced
};

/// The one device that a policy means. "The best GPU" is chosen once, so that a model and its data meet. With
/// no usable GPU it is `cpu` with a warning, until the policy is set again.
Placement resolve_device(const DevicePolicy& policy = get_device_policy(), const Options& options = {});

}  // namespace gpudibs
