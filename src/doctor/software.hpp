#pragma once

#include <vector>

#include "gpudibs/doctor.hpp"

namespace gpudibs {

/// Toolkits and their host compilers. These only matter for building, so none is an error.
void examine_toolkits(std::vector<Finding>& findings, const Machine& machine, const Options& options);

/// The environment's torch, jax and cupy against these GPUs.
void examine_frameworks(std::vector<Finding>& findings, const Machine& machine, const Options& options);

}  // namespace gpudibs
