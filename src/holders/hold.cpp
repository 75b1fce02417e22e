#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "claims/store/folder_store.hpp"
#include "claims/store/this_process.hpp"
#include "gpudibs/background.hpp"
#include "gpudibs/claim.hpp"
#include "jobs/state_folder.hpp"
#include "model/machine.hpp"
#include "model/request.hpp"
#include "platform/environment.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"
#include "platform/uptime.hpp"
#include "probe/probe.hpp"
#include "probe/site.hpp"
#include "select/room.hpp"
#include "supervisor/acquire.hpp"
#include "supervisor/start.hpp"

namespace gpudibs {
namespace {

/// A copy of the machine with only the GPUs that process `pid` or its descendants use, each made to look
/// idle. Throws NoDeviceError if there are none.
Machine used_by(int pid, Machine machine) {
  const Ancestry own = platform::ancestry_of(pid);
  const claims::FindAncestry find_ancestry = claims::ancestry_on(machine);
  std::vector<Device> used;
  for (const Device* device : candidates(std::as_const(machine))) {
    const bool uses = std::ranges::any_of(device->processes, [&](const Process& process) {
      return process.pid == pid ||
             (process.pid && !own.empty() && contains(find_ancestry(*process.pid), own.front()));
    });
    if (!uses) continue;
    used.push_back(as_if_idle(*device, 0));
    used.back().visibility.visible = true;  // the process runs there, whatever our CUDA_VISIBLE_DEVICES says
  }
  if (used.empty()) {
    throw NoDeviceError(
        text::format(
            "the driver lists no GPU for process {} or its children; in a container it may list none", pid),
        "`gpudibs hold --during` works without");
  }
  machine.devices = std::move(used);
  return machine;
}

/// Whether an id given for a hold is more likely a job's: a number that is short, or that a job has.
bool is_job_id(const std::string& id) {
  if (!text::to_integer<unsigned>(id)) return false;
  return id.size() < 4 || (platform::get_nonempty_env("HOME") && jobs::is_listed(id));
}

const claims::Record& find_hold(const claims::Records& live, const std::string& id) {
  if (is_job_id(id))
    throw InputError(text::quote(id) + " looks like a job's id",
                     text::format("`gpudibs cancel {}` stops that job. For a hold, give more of its id", id));
  const auto matches = [&](const claims::Record& claim) { return !id.empty() && claim.id.starts_with(id); };
  const auto count = std::ranges::count_if(live, matches);
  if (count == 0) throw InputError("there is no claim " + text::quote(id), "`gpudibs status` lists them");
  if (count > 1)
    throw InputError(text::format("{} claims start with {}", count, text::quote(id)), "Give more of the id");
  const claims::Record& claim = *std::ranges::find_if(live, matches);
  if (claim.user != claims::own_user() && claims::own_user() != "0")
    throw InputError(text::format("claim {} belongs to {}, and only they and root can end or extend it",
                                  claim.id, claims::holder_label(claim)));
  if (claim.kind == ClaimKind::job)
    throw InputError(
        text::format("claim {} is not a hold: it ends with its job, {}", claim.id, claim.command));
  return claim;
}

/// Finds a hold whose file is to be changed. If the file was deleted, waits for the hold's supervisor to
/// restore it, and throws Error if that takes too long.
claims::Record find_recorded_hold(claims::Store& store, const std::string& id) {
  constexpr Seconds time_to_republish{5};
  claims::Clock& clock = claims::system_clock();
  for (const Seconds end = clock.now() + time_to_republish;; clock.sleep(Seconds(0.02))) {
    const claims::Records live = claims::read_all(store, claims::RecordKind::claim);
    const claims::Record& held = find_hold(live, id);
    if (!held.from_witness) return held;
    if (clock.now() >= end)
      throw Error(
          text::format("the record of claim {} was deleted, and its supervisor has not put it back", held.id),
          "If that `gpudibs supervise` process is stopped, continue it");
  }
}

/// The claims folder, found without asking the driver, so that a broken driver can't prevent a release.
claims::FolderStore store_of_holds(const Options& options) {
  platform::require(platform::Ability::claims);
  return claims::FolderStore(
      ProbeResult{saved_source(options) ? probe_without_site({}, options).machine : Machine()});
}

void check_site_allows(Seconds length, const Site& site) {
  // A hold's times are rounded when they are stored, so allow a millisecond more than the limit.
  if (!site.max_hold || length <= *site.max_hold + Seconds(0.001)) return;
  throw InputError(text::format("a hold of {} is longer than the {} that {} allows (max_hold)",
                                format_duration(length), format_duration(*site.max_hold),
                                text::printable(site.path)));
}

Terms with_site_default(Terms terms, const Site& site) {
  if (!terms.release_if_idle) terms.release_if_idle = site.release_if_idle;
  return terms;
}

Hold detach_hold(claims::Grant grant, std::optional<int> pid, const Options& options) {
  supervisor::hand_over(run_supervisor, claims::file_of(*grant.claim), pid, options);
  return {grant.claim->record().id, std::move(grant.decision)};
}

}  // namespace

Hold hold(const Request& request, Seconds during, std::optional<Seconds> timeout, const Options& options,
          const Terms& terms) {
  validate_duration(during, "a hold must last");
  if (terms.time_limit) throw InputError("give during or a time limit, not both");
  const Site site = load_site(options);
  check_site_allows(during, site);
  claims::ClaimRequest wanted =
      make_claim_request(request, claims::Purpose::hold, "", with_site_default(terms, site));
  wanted.during = during;
  return detach_hold(acquire(std::move(wanted), timeout, options), std::nullopt, options);
}

// The process is already on its GPUs, so the hold skips the queue. Only another claim can prevent it.
Hold hold_process(int pid, const Request& request, const Options& options, const Terms& terms) {
  if (pid <= 0 || !platform::process_exists(pid))
    throw InputError(text::format("there is no process {}", pid));
  if ((terms.yield || terms.time_limit) && platform::own_uid() != 0 &&
      platform::process_owner(pid) != platform::own_uid())
    throw InputError(text::format("process {} is another user's, so it could not be stopped", pid));
  const Site site = load_site(options);
  claims::ClaimRequest wanted = make_claim_request(
      request, claims::Purpose::job, platform::process_info(pid).value_or(platform::ProcessInfo()).name,
      with_site_default(terms, site));
  wanted.draft.usage_log = site.usage_log.value_or("");
  wanted.is_port_free = nullptr;
  wanted.request.count = Count::all();
  wanted.draft.kind = ClaimKind::process;
  wanted.draft.process = platform::identify_process(pid);
  Needs needs = needs_of(request);
  needs.processes = true;
  const ProbeResult probed = probe_machine(needs, options);
  const Machine machine = used_by(pid, probed.machine);
  claims::FolderStore store(probed);

  Decision decision;
  const auto all_or_none = [&](const claims::Records& /*claims*/, SelectContext& context) {
    decision = select(machine, wanted.request, context);
    if (std::ranges::count(decision.passed_over, Reason::claimed, &PassedOver::reason) > 0)
      decision.picked.clear();
    return decision;
  };
  if (auto grant = claims::try_to_claim(store, claims::system_clock(), wanted, machine, all_or_none))
    return detach_hold(std::move(*grant), pid, options);
  decision.summary = text::format("can't claim the GPUs of process {}", pid);
  throw NoDeviceError(explain(decision));
}

void release(const std::string& id, const Options& options) {
  claims::FolderStore store = store_of_holds(options);
  const claims::Record held = find_recorded_hold(store, id);
  if (const std::error_code error = claims::revoke_claim(store.location(), held.id))
    throw InputError(text::format("can't end claim {}: {}", held.id, error.message()));
}

Time extend(const std::string& id, Seconds by, const Options& options) {
  validate_duration(by, "a hold must last");
  claims::FolderStore store = store_of_holds(options);
  const claims::Record held = find_recorded_hold(store, id);
  if (!held.until)
    throw InputError(text::format("claim {} lasts as long as its process, {}", held.id, held.command));
  if (held.saved_at)
    throw InputError(text::format("claim {} is of a saved status, and can't be extended", held.id),
                     "Release it, and hold again");
  const Seconds until = *held.until + by;
  validate_duration(until - platform::uptime(), "a hold must last");
  check_site_allows(until - held.since, load_site(options));
  if (const std::error_code error = claims::extend_claim(store.location(), held.id, until))
    throw InputError(text::format("can't extend claim {}: {}", held.id, error.message()));
  return platform::to_time_of_day(until);
}

}  // namespace gpudibs
