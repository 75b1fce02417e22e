#pragma once

#include <cstdint>
#include <optional>

#include "gpudibs/pick.hpp"

namespace gpudibs {

/// Where a program wants to compute.
struct DevicePolicy {
  bool gpu = true;
  std::optional<int> idx{};  ///< the N of `cuda:N`; absent for the best GPU

  bool operator==(const DevicePolicy&) const = default;
};

/// The policy in force: this thread's override, or else the process's policy, which starts from
/// GPUDIBS_DEVICE. Python and every library in the process that links gpudibs share the policy. Once Python
/// code has used `device_policy()`, this call takes the GIL on Python's threads, so hold no lock that a
/// holder of the GIL may want.
DevicePolicy get_device_policy();

void set_device_policy(const DevicePolicy& policy);

/// Lets a language binding override the device policy for one asynchronous task, such as an asyncio task.
/// `get_device_policy` calls `hook` on any thread that has no ScopedDevicePolicy, and uses the answer if
/// there is one. A process has one hook.
void set_device_policy_hook(std::optional<DevicePolicy> (*hook)());

/// Overrides the device policy on the current thread for the object's lifetime.
class ScopedDevicePolicy {
 public:
  explicit ScopedDevicePolicy(const DevicePolicy& policy);
  ScopedDevicePolicy(const ScopedDevicePolicy&) = delete;
  ScopedDevicePolicy& operator=(const ScopedDevicePolicy&) = delete;
  ~ScopedDevicePolicy();

 private:
  std::uint64_t outer_;  // the override that this one replaced
};

/// The device that a policy stands for. The best GPU is chosen once, so that a model and its data land on the
/// same device. With no usable GPU the answer is `cpu` with a warning, until the policy is set again.
Placement resolve_device(const DevicePolicy& policy = get_device_policy(), const Options& options = {});

}  // namespace gpudibs
