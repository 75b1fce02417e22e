#pragma once

#include "gpudibs/machine.hpp"
#include "os/deadline.hpp"
#include "probe/needs.hpp"

namespace gpudibs {

/// Sets each device's Visibility from this process's environment, as it is now.
void apply_masks(Machine& machine, const Needs& needs, os::Deadline& deadline);

/// The NVIDIA devices' part of that.
void apply_cuda_mask(Machine& machine, const Needs& needs, os::Deadline& deadline);

}  // namespace gpudibs
