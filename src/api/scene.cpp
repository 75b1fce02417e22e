#include "api/scene.hpp"

#include <algorithm>

#include "claim/posting.hpp"
#include "model/machine.hpp"
#include "os/system.hpp"
#include "probe/probe.hpp"
#include "probe/unified.hpp"
#include "text/format.hpp"

namespace gpudibs {
namespace {

bool has_promise(const claims::Record& claim) {
  return !claim.gpus.empty() && claim.gpus.front().memory;
}

bool in_container() {
  return os::exists(system_path(".dockerenv")) || os::exists(system_path("run/.containerenv")) ||
         os::setting("KUBERNETES_SERVICE_HOST");
}

bool in_slurm_job_without_gpus() {
  constexpr std::array grants{"SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE",
                              "SLURM_SHARDS_ON_NODE"};
  return os::setting("SLURM_JOB_ID") &&
         std::ranges::none_of(grants, [](const char* name) { return os::setting(name).has_value(); });
}

}  // namespace

void Scene::rescan() {
  if (!folder) return;
  names = folder->names();
  claims = claims::read_all_live(*folder, claims::claim_topic(), names);
}

Situation Scene::situation(claims::Purpose purpose) const {
  Situation found;
  if (!claims.empty())
    claims::account(found, machine, claims, claims::own_asker(purpose), claims::lineage_on(machine));
  return found;
}

Scene look(Needs needs, const Options& options) {
  Scene scene{read_machine(needs, options)};
  if (scene.machine.devices.empty()) return scene;
  try {
    scene.folder = claims::Folder::open(claims::place_of(scene.machine));
    scene.rescan();
  } catch (const Error& error) {
    scene.trouble = error.what();
  }
  // Only a promise makes it worth asking who uses the memory.
  if (!needs.processes && scene.machine.origin == Origin::live &&
      std::ranges::any_of(scene.claims, has_promise)) {
    needs.processes = true;
    scene.machine = read_machine(needs, options);
  }
  return scene;
}

std::vector<std::string> claim_caveats(const Scene& scene) {
  std::vector<std::string> caveats;
  if (scene.trouble) caveats.push_back(*scene.trouble);
  const std::size_t visible = visible_candidates(scene.machine).size();
  if (scene.machine.origin != Origin::live || visible == 0) return caveats;
  const std::string path = claims::place_of(scene.machine).path;
  if (in_container() && os::seems_private_to_container(path)) {
    caveats.push_back(
        text::format("the claims folder seems private to this container, so jobs outside it don't see its "
                     "claims. Start the container with `-v /dev/shm/gpudibs:{}`",
                     text::printable(path)));
  }
  if (in_slurm_job_without_gpus()) {
    caveats.push_back(
        text::format("this Slurm job was granted no GPU, yet it sees {}, which Slurm may give to other jobs "
                     "whatever is claimed here. Ask for --gres=gpu:N",
                     visible));
  }
  return caveats;
}

}  // namespace gpudibs
