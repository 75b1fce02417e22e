#include "probe/probe.hpp"
#include "toolchain/plan.hpp"

namespace gpudibs {

BuildPlan build_plan(std::optional<int> cuda_major, const Options& options) {
  return toolchain::plan_for([&] { return read_machine({.capability = true}, options); }, cuda_major,
                             options);
}

}  // namespace gpudibs
