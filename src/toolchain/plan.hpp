#pragma once

#include <functional>
#include <optional>

#include "gpudibs/build.hpp"

namespace gpudibs::toolchain {

/// `build_plan`. The machine is read only if the plan depends on it.
BuildPlan plan_for(const std::function<Machine()>& read_machine, std::optional<int> cuda_major,
                   const Options& options);

}  // namespace gpudibs::toolchain
