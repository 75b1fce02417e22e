#include "api/scene.hpp"

#include <algorithm>

#include "claim/posting.hpp"
#include "probe/probe.hpp"

namespace gpudibs {
namespace {

bool has_promise(const claims::Record& claim) {
  return !claim.gpus.empty() && claim.gpus.front().memory;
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
    scene.folder.reset();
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

}  // namespace gpudibs
