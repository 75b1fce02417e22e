#pragma once

#include <string>
#include <string_view>

#include "gpudibs/machine.hpp"
#include "os/deadline.hpp"
#include "probe/needs.hpp"

namespace gpudibs {

/// Sets each device's Visibility from this process's environment, as it is now.
void apply_masks(Machine& machine, const Needs& needs, os::Deadline& deadline);

/// `NAME=value`, as a message shows a mask.
std::string describe_mask(std::string_view variable, std::string_view mask);

/// The NVIDIA devices' part of `apply_masks`.
void apply_cuda_mask(Machine& machine, const Needs& needs, os::Deadline& deadline);

}  // namespace gpudibs
