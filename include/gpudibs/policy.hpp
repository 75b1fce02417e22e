#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gpudibs/pick.hpp"

namespace gpudibs {

/// Where a program wants to compute.
struct DevicePolicy {
  bool gpu = true;
  std::optional<int> idx{};  ///< the N of `cuda:N`; absent for the best GPU
  bool xpu = false;          ///< only Intel's GPUs are meant, even beside another vendor's

  bool operator==(const DevicePolicy&) const = default;
};

/// The policy for a device's name: `cpu`, `gpu`, `gpu:N`, `cuda:N`, `xpu:N` or `mps`. Throws InputError.
DevicePolicy parse_device_policy(std::string_view device);

/// A policy as text that `parse_device_policy` reads.
std::string to_string(const DevicePolicy& policy);

/// The policy in force: this thread's override, or else the process's policy, which starts from
/// GPUDIBS_DEVICE. Python and every library in the process that links gpudibs share the policy. Once Python
/// code has used `device_policy()`, this call takes the GIL on Python's threads, so hold no lock that a
/// holder of the GIL may want.
DevicePolicy get_device_policy();

/// Sets the policy of this process, and of the programs that it starts from now on.
void set_device_policy(const DevicePolicy& policy);

/// The variables in this process's environment by which its children learn its policy and its chosen GPU.
Environment device_policy_variables();

/// Forgets this process's policy and choice, so that they start again from its environment. It is for a
/// worker that is given its parent's `device_policy_variables` after it has started.
void restart_device_policy();

/// This process's number among the ranks that a launcher such as torchrun, srun or mpirun has started on this
/// machine. Absent if there is only one.
std::optional<int> local_rank();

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
Placement resolve_device(const DevicePolicy& policy = get_device_policy(), const Options& options = {},
                         const Workload& workload = {});

}  // namespace gpudibs
