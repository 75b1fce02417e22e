#include "api/machine_state.hpp"

#include <algorithm>

#include "claims/store/record_file.hpp"
#include "probe/probe.hpp"

namespace gpudibs {
namespace {

bool has_promise(const claims::Record& claim) {
  return !claim.gpus.empty() && claim.gpus.front().memory;
}

}  // namespace

void MachineState::rescan() {
  if (!folder) return;
  names = folder->names();
  claims = claims::read_all_live(*folder, claims::claim_topic(), names);
}

SelectContext MachineState::context(claims::Purpose purpose) const {
  SelectContext found;
  if (!claims.empty())
    claims::account(found, machine, claims, claims::own_requester(purpose), claims::lineage_on(machine));
  return found;
}

MachineState look(Needs needs, const Options& options) {
  MachineState state{read_machine(needs, options)};
  if (state.machine.devices.empty()) return state;
  try {
    state.folder = claims::Folder::open(claims::folder_for(state.machine));
    state.rescan();
  } catch (const Error& error) {
    state.folder.reset();
    state.trouble = error.what();
  }
  // Only a promise makes it worth asking who uses the memory.
  if (!needs.processes && state.machine.origin == Origin::live &&
      std::ranges::any_of(state.claims, has_promise)) {
    needs.processes = true;
    state.machine = read_machine(needs, options);
  }
  return state;
}

}  // namespace gpudibs
