#include "claims/store/machine_state.hpp"

#include <algorithm>

#include "claims/store/folder_store.hpp"
#include "claims/store/this_process.hpp"
#include "platform/uptime.hpp"
#include "probe/probe.hpp"

namespace gpudibs {

SelectContext MachineState::context(claims::Purpose purpose) const {
  SelectContext context;
  if (!claims.empty())
    claims::account(context, probed.machine, claims, claims::own_requester(purpose), platform::uptime());
  return context;
}

MachineState read_machine_state(Needs needs, const Options& options) {
  MachineState state{probe_machine(needs, options)};
  const Machine& machine = state.probed.machine;
  if (machine.devices.empty()) return state;
  try {
    claims::FolderStore store(state.probed);
    state.claims = claims::read_all(store, claims::RecordKind::claim);
  } catch (const Error& error) {
    state.folder_error = error.what();
  }
  // Asking the driver for processes is worthwhile only if some claim shares a GPU by memory.
  if (std::ranges::none_of(state.claims,
                           [](const claims::Record& claim) { return claim.least_memory().has_value(); }))
    return state;
  if (machine.origin == Origin::live && !std::exchange(needs.processes, true))
    state.probed = probe_machine(needs, options);
  claims::trace_processes(state.claims, machine, claims::ancestry_on(machine));
  return state;
}

}  // namespace gpudibs
