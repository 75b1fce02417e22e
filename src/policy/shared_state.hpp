#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "gpudibs/policy.hpp"

// The device policy and the device that it chose, kept once for all the copies of gpudibs in a process.
namespace gpudibs::policy {

/// A DevicePolicy as bits, which don't depend on the C++ library or the release. 0 means no policy.
using Packed = std::uint64_t;

Packed pack(const DevicePolicy& policy);

/// This thread's override, or else the hook's answer, or else the process's policy. Absent if none is set.
std::optional<DevicePolicy> current();

/// Sets the process's policy. An earlier fallback to the CPU is forgotten, so that a GPU is looked for again.
void set_for_process(const DevicePolicy& policy);

/// A number that changes whenever the process's policy is set, after which devices are looked for again.
std::uint32_t generation();

/// Sets this thread's override of the policy, and returns the previous override.
Packed exchange_thread_override(Packed policy);

/// The cached choice of the best device. Absent unless it was stored with this `signature`, which changes
/// whenever CUDA's numbering of the GPUs may have.
std::optional<Placement> chosen_device(const std::string& signature);

/// Stores the choice of the best device, unless another thread stored one first. Returns the stored choice.
Placement choose_device(const std::string& signature, const Placement& placement);

struct ClaimEntry;

/// While this object lives, a claimed device counts as the best one, for callers with the same `signature` (a
/// key for how CUDA numbers the GPUs).
class ClaimedDevice {
 public:
  ClaimedDevice(const std::string& signature, const std::string& device);
  ClaimedDevice(const ClaimedDevice&) = delete;
  ClaimedDevice& operator=(const ClaimedDevice&) = delete;
  ~ClaimedDevice();

 private:
  std::unique_ptr<ClaimEntry> entry_;
};

/// The device of this thread's newest live Claim, or else of the process's newest. Absent if there is none.
std::optional<std::string> claimed_device(const std::string& signature);

}  // namespace gpudibs::policy
