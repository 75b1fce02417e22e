#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "gpudibs/policy.hpp"

// The device policy and the device that it chose, kept once for all the copies of gpudibs in a process.
namespace gpudibs::policy {

/// A policy in a form that does not depend on the C++ library or the release. 0 is no policy.
using Packed = std::uint64_t;

Packed pack(const DevicePolicy& policy);

/// This thread's override, or else Python's, or else the process's policy. Nothing if none is set.
std::optional<DevicePolicy> current();

/// It also forgets a choice of the CPU, so that a GPU is looked for again.
void set_for_process(const DevicePolicy& policy);

/// Returns the override that it replaces.
Packed exchange_thread_override(Packed policy);

/// Python overrides the policy for a task, not a thread, so it has to be asked.
void set_python_override(Packed (*ask)());

/// The best device, if one was chosen under this `numbering_signature`.
std::optional<Placement> chosen_device(const std::string& signature);

/// Stores a choice, unless another thread was first. Returns the one that counts.
Placement choose_device(const std::string& signature, const Placement& placement);

struct ClaimEntry;

/// While it lives, this is the best device under this signature.
class ClaimedDevice {
 public:
  ClaimedDevice(const std::string& signature, const std::string& device);
  ClaimedDevice(const ClaimedDevice&) = delete;
  ClaimedDevice& operator=(const ClaimedDevice&) = delete;
  ~ClaimedDevice();

 private:
  std::unique_ptr<ClaimEntry> entry_;
};

/// The newest that this thread made, or else that any did.
std::optional<std::string> claimed_device(const std::string& signature);

}  // namespace gpudibs::policy
