#include "diagnose/setting.hpp"

#include <algorithm>
#include <array>

#include "claim/folder.hpp"
#include "model/machine.hpp"
#include "os/file.hpp"
#include "os/system.hpp"
#include "text/format.hpp"

namespace gpudibs {
namespace {

bool in_slurm_job_without_gpus() {
  constexpr std::array grants{"SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE",
                              "SLURM_SHARDS_ON_NODE"};
  return os::setting("SLURM_JOB_ID") &&
         std::ranges::none_of(grants, [](const char* name) { return os::setting(name).has_value(); });
}

}  // namespace

bool in_container() {
  return os::exists(os::system_path(".dockerenv")) || os::exists(os::system_path("run/.containerenv")) ||
         os::setting("KUBERNETES_SERVICE_HOST");
}

std::vector<Finding> claim_caveats(const Machine& machine) {
  std::vector<Finding> caveats;
  const std::size_t visible = visible_candidates(machine).size();
  if (machine.origin != Origin::live || visible == 0) return caveats;
  const std::string path = claims::place_of(machine).path;
  if (in_container() && os::seems_private_to_container(path)) {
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
