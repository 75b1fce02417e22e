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
/// for the whole process, which Python and every library that links gpudibs share.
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
  std::uint64_t packed_;
  const std::uint64_t* outer_;
};

/// The one device that a policy means. "The best GPU" is chosen once, so that a model and its data meet. With
/// no usable GPU it is `cpu` with a warning, until the policy is set again.
Placement resolve_device(const DevicePolicy& policy = get_device_policy(), const Options& options = {});

}  // namespace gpudibs
