#include "gpudibs/status.hpp"

#include <algorithm>

#include "api/machine_state.hpp"
#include "claims/queue/user_queue.hpp"
#include "doctor/environment.hpp"
#include "model/machine.hpp"

namespace gpudibs {
namespace {

Owner owner_of(const claims::Record& record) {
  return {claims::user_label(record.user), record.command,
          record.process ? platform::local_pid(*record.process) : std::nullopt};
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
  const MachineState state = look(Needs::all(), options);
  Status status{.machine = state.machine,
                .next_pick = select(state.machine, {}, state.context(claims::Purpose::pick))};
  if (state.trouble) status.machine.warnings.push_back(*state.trouble);
  for (const Finding& caveat : claim_caveats(state.machine))
    status.machine.warnings.push_back(caveat.evidence + ". " + caveat.remedy);
  for (const claims::Record& claim : state.claims) status.claims.push_back(status_of(claim, state.machine));
  if (!state.folder) return status;
  for (const claims::Record& waiter : claims::whole_queue(*state.folder, state.claims)) {
    status.queue.push_back({owner_of(waiter), waiter.count, waiter.wants, waiter.since});
  }
  return status;
}

}  // namespace gpudibs
