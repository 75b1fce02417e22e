#include "doctor/environment.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "claims/store/folder.hpp"
#include "model/machine.hpp"
#include "platform/file.hpp"
#include "platform/system.hpp"

namespace gpudibs {
namespace {

bool in_slurm_job_without_gpus() {
  constexpr std::array grants{"SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE",
                              "SLURM_SHARDS_ON_NODE"};
  return platform::setting("SLURM_JOB_ID") &&
         std::ranges::none_of(grants, [](const char* name) { return platform::setting(name).has_value(); });
}

}  // namespace

bool in_container() {
  return platform::exists(platform::system_path(".dockerenv")) ||
         platform::exists(platform::system_path("run/.containerenv")) ||
         platform::setting("KUBERNETES_SERVICE_HOST");
}

std::vector<Finding> claim_caveats(const Machine& machine) {
  std::vector<Finding> caveats;
  const std::size_t visible = visible_candidates(machine).size();
  if (machine.origin != Origin::live || visible == 0) return caveats;
  const std::string path = claims::folder_for(machine).path;
  if (in_container() && platform::seems_private_to_container(path)) {
    caveats.push_back(
        {"environment", Severity::warning,
         "the claims folder seems private to this container, so jobs outside it don't see its claims",
         text::format("Start the container with `-v /dev/shm/gpudibs:{}`", text::printable(path))});
  }
  if (in_slurm_job_without_gpus()) {
    caveats.push_back({"environment", Severity::warning,
                       text::format("this Slurm job was granted no GPU, yet it sees {}, which Slurm may give "
                                    "to other jobs whatever is claimed here",
                                    visible),
                       "Ask for --gres=gpu:N"});
  }
  return caveats;
}

}  // namespace gpudibs
