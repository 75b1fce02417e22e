#include "gpudibs/status.hpp"

#include "api/machine_state.hpp"
#include "claims/queue/user_queue.hpp"
#include "claims/rules/conduct.hpp"
#include "claims/store/folder_store.hpp"
#include "claims/store/record_status.hpp"
#include "claims/store/this_process.hpp"
#include "doctor/environment.hpp"
#include "model/machine.hpp"
#include "platform/environment.hpp"
#include "platform/process.hpp"
#include "platform/uptime.hpp"

namespace gpudibs {
namespace {

void describe_processes(Machine& machine) {
  for (Device* device : candidates(machine)) {
    for (Process& process : device->processes) {
      const int pid = process.pid.value_or(0);
      const auto info = platform::is_local_gpu_process(pid) ? platform::process_info(pid) : std::nullopt;
      if (!info) continue;
      process.started = platform::started_at(*info);
      const std::string command = claims::command_label(platform::command_of(pid));
      process.command = command.empty() ? info->name : command;
    }
  }
}

void add_conduct(Machine& machine, const claims::Records& live) {
  if (machine.origin == Origin::live) describe_processes(machine);
  const auto find_descent = [find_ancestry = claims::ancestry_on(machine)](int pid) {
    claims::Descent descent{find_ancestry(pid)};
    if (descent.ancestry.empty()) return descent;
    descent.claim = platform::variable_of(pid, "GPUDIBS_CLAIM");
    descent.in_container = platform::innermost_pid(pid) != pid;
    return descent;
  };
  for (std::string& warning : claims::review_conduct(machine, live, find_descent, platform::uptime()))
    machine.warnings.push_back(std::move(warning));
}

}  // namespace

Status status_of_state(const MachineState& state) {
  const Machine& machine = state.probed.machine;
  Status status{.machine = machine,
                .queue = state.probed.saved.queue,
                .next_pick = select(machine, {}, state.context(claims::Purpose::pick)),
                .time = state.probed.saved.time.value_or(platform::to_time_of_day(platform::uptime())),
                .host = machine.origin == Origin::live ? platform::host_name() : state.probed.saved.host};
  for (const claims::Record& claim : state.claims)
    status.claims.push_back(claims::claim_status(claim, machine));
  return status;
}

Status status(const Options& options) {
  const MachineState state = read_machine_state(Needs::all(), options);
  const Machine& machine = state.probed.machine;
  Status status = status_of_state(state);
  if (state.folder_error) status.machine.warnings.push_back(*state.folder_error);
  for (const Finding& caveat : claim_caveats(machine))
    status.machine.warnings.push_back(to_string(Problem{caveat.evidence, caveat.remedy}));
  if (machine.devices.empty() || state.folder_error) return status;
  add_conduct(status.machine, state.claims);
  claims::FolderStore store(state.probed);
  const Seconds now = platform::uptime();
  const std::vector<WaiterStatus> queue =
      claims::queue_status(claims::all_waiters(store, state.claims, now),
                           claims::read_all(store, claims::RecordKind::head), state.claims, machine, now);
  status.queue.insert(status.queue.end(), queue.begin(), queue.end());
  return status;
}

}  // namespace gpudibs
