#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpudibs/machine.hpp"

// Which CUDA goes with which driver. A release is a number: 128 is CUDA 12.8.
namespace gpudibs {

/// The newest release that a driver supports in full; nothing if that is unknown, as for one newer than our
/// table. A version with no dot is any release of its branch.
std::optional<int> cuda_release_of(const Driver& driver);

/// What code from a toolkit of this major version needs, if a driver with that release is too old for it.
std::optional<std::string> unmet_need(std::optional<int> driver_release, std::optional<int> toolkit_major);

/// The release that brought a PTX ISA version, where 87 is 8.7.
int release_of_ptx(int ptx_version);

/// `CUDA 12.8 (driver 570 or later)`.
std::string describe_release(int release);

/// From a name such as `NVIDIA A100-SXM4-80GB`, for saved machines that give nothing else.
std::optional<Capability> capability_by_name(std::string_view name);

/// As reported, or else by name.
std::optional<Capability> capability_of(const Device& device);

}  // namespace gpudibs
