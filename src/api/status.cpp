#include "gpudibs/status.hpp"

#include "api/machine_state.hpp"
#include "claims/queue/user_queue.hpp"
#include "claims/store/folder_store.hpp"
#include "claims/store/record_status.hpp"
#include "claims/store/this_process.hpp"
#include "doctor/environment.hpp"
#include "platform/uptime.hpp"

namespace gpudibs {

Status status(const Options& options) {
  const MachineState state = read_machine_state(Needs::all(), options);
  const Machine& machine = state.probed.machine;
  const Seconds now = platform::uptime();
  Status status{.machine = machine,
                .queue = state.probed.saved.queue,
                .next_pick = select(machine, {}, state.context(claims::Purpose::pick)),
                .time = state.probed.saved.time.value_or(platform::to_time_of_day(now))};
  if (state.folder_error) status.machine.warnings.push_back(*state.folder_error);
  for (const Finding& caveat : claim_caveats(machine))
    status.machine.warnings.push_back(to_string(Problem{caveat.evidence, caveat.remedy}));
  for (const claims::Record& claim : state.claims)
    status.claims.push_back(claims::claim_status(claim, machine));
  if (machine.devices.empty() || state.folder_error) return status;
  claims::FolderStore store(state.probed);
  const std::vector<WaiterStatus> queue =
      claims::queue_status(claims::all_waiters(store, state.claims, now),
                           claims::read_all(store, claims::RecordKind::head), state.claims, machine, now);
  status.queue.insert(status.queue.end(), queue.begin(), queue.end());
  return status;
}

}  // namespace gpudibs
