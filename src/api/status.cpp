#include "gpudibs/status.hpp"

#include <algorithm>

#include "api/scene.hpp"
#include "claim/line.hpp"
#include "diagnose/setting.hpp"
#include "model/machine.hpp"

namespace gpudibs {
namespace {

Owner owner_of(const claims::Record& record) {
  return {claims::user_label(record.user), record.command,
          record.process ? os::local_pid(*record.process) : std::nullopt};
}

ClaimStatus status_of(const claims::Record& claim, const Machine& machine) {
  ClaimStatus status{.id = claim.id,
                     .kind = claim.kind,
                     .owner = owner_of(claim),
                     .since = claim.since,
                     .until = claim.until};
  if (!claim.parent.empty()) status.parent = claim.parent;
  const std::vector<const Device*> devices = candidates(machine);
  for (const claims::Share& share : claim.gpus) {
    const auto found = std::ranges::find(devices, share.gpu, [](const Device* one) { return key_of(*one); });
    status.gpus.push_back(found == devices.end()
                              ? HeldGpu{.uuid = share.gpu, .memory = share.memory}
                              : HeldGpu{(*found)->index, (*found)->slice, (*found)->uuid, share.memory});
  }
  return status;
}

}  // namespace

Status status(const Options& options) {
  const Scene scene = look(Needs::all(), options);
  Status status{.machine = scene.machine,
                .next_pick = select(scene.machine, {}, scene.situation(claims::Purpose::pick))};
  if (scene.trouble) status.machine.warnings.push_back(*scene.trouble);
  for (const Finding& caveat : claim_caveats(scene.machine))
    status.machine.warnings.push_back(caveat.evidence + ". " + caveat.remedy);
  for (const claims::Record& claim : scene.claims) status.claims.push_back(status_of(claim, scene.machine));
  if (!scene.folder) return status;
  for (const claims::Record& waiter : claims::whole_queue(*scene.folder, scene.claims)) {
    status.queue.push_back({owner_of(waiter), waiter.count, waiter.wants, waiter.since});
  }
  return status;
}

}  // namespace gpudibs
