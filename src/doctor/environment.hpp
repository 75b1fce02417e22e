#pragma once

#include <optional>
#include <vector>

#include "gpudibs/doctor.hpp"

// The container or Slurm job that this process is in.
namespace gpudibs {

bool in_container();

/// The ways in which claims protect less here than they seem to.
std::vector<Finding> claim_caveats(const Machine& machine);

}  // namespace gpudibs
