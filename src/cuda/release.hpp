#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpudibs/machine.hpp"

// Which CUDA goes with which driver. A release is a number: 128 is CUDA 12.8.
namespace gpudibs {

/// The newest CUDA release that a driver fully supports. Nothing if unknown, as for a driver newer than our
/// table. A driver version with no dot, such as `535`, stands for the newest of that branch.
std::optional<int> cuda_release_of(const Driver& driver);

/// If the driver is known to be too old for code built with CUDA `toolkit_major`, returns the CUDA release
/// and driver that the code needs, in words. Otherwise nothing.
std::optional<std::string> unmet_need(std::optional<int> driver_release, std::optional<int> toolkit_major);

/// The CUDA release that introduced a PTX ISA version. `ptx_version` is 87 for ISA 8.7.
int release_of_ptx(int ptx_version);

/// A release in words: `CUDA 12.8 (driver 570 or later)`.
std::string describe_release(int release);

/// An NVIDIA GPU's compute capability. Where a saved machine does not give it, the model's name decides.
std::optional<Capability> capability_of(const Device& device);

/// The compute capabilities of the visible NVIDIA GPUs, as far as they are known.
std::vector<Capability> visible_capabilities(const Machine& machine);

/// The lowest compute capability for which a major version of CUDA can compile.
Capability oldest_gpu_for(int cuda_major);

}  // namespace gpudibs
