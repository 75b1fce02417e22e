#include <unistd.h>

#include <algorithm>

#include "api/acquire.hpp"
#include "api/machine_state.hpp"
#include "api/needs.hpp"
#include "base/format.hpp"
#include "gpudibs/claim.hpp"
#include "jobs/keeper.hpp"
#include "model/machine.hpp"
#include "platform/system.hpp"
#include "probe/probe.hpp"
#include "select/room.hpp"

namespace gpudibs {
namespace {

constexpr Seconds longest_hold{365 * 86400};

/// The machine with only the GPUs that the process uses, as if it did not.
Machine used_by(int pid, Machine machine) {
  const std::vector<platform::ProcessId> own = platform::lineage(pid);
  const claims::Lineage lineage = claims::lineage_on(machine);
  std::vector<Device> used;
  for (const Device* device : candidates(std::as_const(machine))) {
    const bool uses = std::ranges::any_of(device->processes, [&](const Process& process) {
      return process.pid == pid ||
             (process.pid && !own.empty() && platform::is_in_lineage(own.front(), lineage(*process.pid)));
    });
    if (!uses) continue;
    used.push_back(as_if_idle(*device, 0));
    used.back().visibility.visible = true;  // it is there already, whatever our own mask says
  }
  if (used.empty()) {
    throw NoDeviceError(
        text::format("the driver lists no GPU for process {} or its children; in a container it may list "
                     "none. `gpudibs hold --during` works without",
                     pid));
  }
  machine.devices = std::move(used);
  return machine;
}

const claims::Record& find_hold(const claims::Records& live, const std::string& id) {
  const auto matches = [&](const claims::Record& claim) { return !id.empty() && claim.id.starts_with(id); };
  const auto count = std::ranges::count_if(live, matches);
  if (count == 0)
    throw InputError(text::format("there is no claim {}. `gpudibs status` lists them", text::quote(id)));
  if (count > 1)
    throw InputError(text::format("{} claims start with {}: give more of the id", count, text::quote(id)));
  const claims::Record& claim = *std::ranges::find_if(live, matches);
  if (claim.user != claims::own_user())
    throw InputError(text::format("claim {} belongs to {}, and only they can end it", claim.id,
                                  claims::holder_label(claim)));
  if (claim.kind == ClaimKind::job)
    throw InputError(
        text::format("claim {} is not a hold: it ends with its job, {}", claim.id, claim.command));
  return claim;
}

}  // namespace

Hold hold(const Request& request, Seconds during, std::optional<Seconds> timeout, const Options& options) {
  const bool in_range = during.count() > 0 && during <= longest_hold;
  if (!in_range) throw InputError("a hold must last more than 0 seconds, and a year at most");
  claims::ClaimRequest applicant = apply_for(request, claims::Purpose::hold, "");
  applicant.during = during;
  claims::Grant grant = acquire(std::move(applicant), timeout, options);
  claims::start_keeper(grant.posting, std::nullopt);
  return {grant.posting.record().id, std::move(grant.decision)};
}

// The process is on its GPUs already, so it does not queue: only a claim can be in its way.
Hold hold_process(int pid, const Request& request, const Options& options) {
  if (pid <= 0 || !platform::process_exists(pid))
    throw InputError(text::format("there is no process {}", pid));
  claims::ClaimRequest applicant = apply_for(
      request, claims::Purpose::job, platform::process_info(pid).value_or(platform::ProcessInfo()).name);
  applicant.request.count = Count::all();
  applicant.draft.kind = ClaimKind::process;
  applicant.draft.process = platform::identify_process(pid);
  Needs needs = needs_of(request);
  needs.processes = true;
  const Machine whole = read_machine(needs, options);
  const Machine machine = used_by(pid, whole);
  const claims::Folder folder = claims::Folder::create(claims::folder_for(whole));

  for (int failures = 0;; claims::back_off(++failures)) {
    std::optional<claims::Turn> turn(std::in_place, folder);
    const claims::Records live = claims::live_claims(folder);
    const SelectContext context = claims::context_for(applicant, machine, live);
    Decision decision = select(machine, applicant.request, context);
    if (!decision || std::ranges::count(decision.passed_over, Reason::claimed, &PassedOver::reason) > 0) {
      decision.summary = text::format("can't claim the GPUs of process {}", pid);
      decision.picked.clear();
      throw NoDeviceError(explain(decision));
    }
    std::optional<claims::Grant> grant =
        claims::publish_and_verify(folder, applicant, machine, live, context, std::move(decision));
    turn.reset();
    if (!grant) continue;
    claims::start_keeper(grant->posting, pid);
    return {grant->posting.record().id, std::move(grant->decision)};
  }
}

void release(const std::string& id, const Options& options) {
  // A hold can be ended while the driver is broken.
  const Machine machine = saved_source(options) ? read_machine({}, options) : Machine();
  const std::optional<claims::Folder> folder = claims::Folder::open(claims::folder_for(machine));
  const claims::Records live = folder ? claims::live_claims(*folder) : claims::Records();
  const claims::Record& held = find_hold(live, id);
  if (folder && !claims::revoke(*folder, held.id))
    throw InputError(text::format("can't end claim {}: {}", held.id, platform::error_text()));
}

}  // namespace gpudibs
