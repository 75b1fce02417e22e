#pragma once

#include <functional>
#include <optional>

#include "gpudibs/build.hpp"

namespace gpudibs::toolchain {

/// Implements the public `build_plan`. Calls `read_machine` only if the plan depends on the GPUs.
BuildPlan plan_for(const std::function<Machine()>& read_machine, std::optional<int> cuda_major,
                   const Options& options);

}  // namespace gpudibs::toolchain
