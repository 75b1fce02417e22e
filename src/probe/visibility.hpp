#pragma once

#include <string>
#include <string_view>

#include "gpudibs/machine.hpp"
#include "model/needs.hpp"
#include "platform/deadline.hpp"

namespace gpudibs {

/// Sets each device's Visibility from this process's environment, as it is now.
void apply_masks(Machine& machine, const Needs& needs, platform::Deadline& deadline);

/// `NAME=value`, as a message shows a mask.
std::string describe_mask(std::string_view variable, std::string_view mask);

/// The NVIDIA devices' part of `apply_masks`.
void apply_cuda_mask(Machine& machine, const Needs& needs, platform::Deadline& deadline);

}  // namespace gpudibs
