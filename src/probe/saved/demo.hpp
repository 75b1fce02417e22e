#pragma once

#include "gpudibs/machine.hpp"

namespace gpudibs {

/// An invented 8-GPU server on a working day.
Machine example_machine();

}  // namespace gpudibs
