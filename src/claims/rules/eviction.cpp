#include "claims/rules/eviction.hpp"

#include <algorithm>
#include <tuple>

#include "claims/rules/expiry.hpp"
#include "model/machine.hpp"
#include "select/room.hpp"

namespace gpudibs::claims {
namespace {

using Claims = std::vector<const Record*>;

/// The GPU as it would be with only `outsiders` bytes of unclaimed work, and the `staying` claims' processes.
Device vacated(const Device& device, Bytes outsiders, const Records& staying) {
  std::vector<Process> processes = device.processes;
  std::erase_if(processes, [&](const Process& process) {
    return std::ranges::none_of(staying, [&](const Record& claim) {
      const Share* share = claim.share_of(key_of(device));
      return share && share->has_process(process);
    });
  });
  Bytes used = outsiders;
  for (const Process& process : processes) used += process.memory.value_or(0);
  Device result = as_if_idle(device, used);
  result.processes = std::move(processes);
  return result;
}

/// Shrinks `leaving` to the claims that must end. Each in turn is spared if `will_do` says that ending only
/// the others is enough.
Claims prune(const Claims& leaving, const std::function<bool(const Claims&)>& will_do) {
  Claims needed = leaving;
  for (const Record* claim : leaving) {
    Claims others = needed;
    std::erase(others, claim);
    if (will_do(others)) needed = std::move(others);
  }
  return needed;
}

int size_of(const Record& claim) {
  int thousandths = 0;
  for (const Share& share : claim.gpus) thousandths += share.thousandths;
  return thousandths;
}

}  // namespace

bool evicts(const Record& head, const Record& claim) {
  return claim.yields && std::ranges::count(head.evicts, claim.id) > 0;
}

Records Evictions::with_departed(Records claims, Seconds now) {
  for (const Record& claim : claims) {
    const auto asked = asked_.find(claim.id);
    if (asked != asked_.end()) asked->second = {claim, asked->second.since, now};
  }
  std::erase_if(asked_, [&](const auto& entry) { return now - entry.second.last_seen > time_to_die; });
  for (const auto& [id, asked] : asked_) {
    if (find_record(claims, id) == nullptr) claims.push_back(asked.claim);
  }
  return claims;
}

bool Evictions::has_refused(const Record& claim) const {
  const auto asked = asked_.find(claim.id);
  return asked != asked_.end() && asked->second.last_seen - asked->second.since > claim.grace + time_to_die;
}

Claims Evictions::fewest_to_evict(const ClaimRequest& wanted, const Machine& machine, const Records& claims,
                                  const KeepForOthers& keep_for_others, Seconds now) const {
  Claims yielding = rivals_within(wanted.requester.parent, claims);
  std::erase_if(yielding, [&](const Record* claim) { return !claim->yields || has_refused(*claim); });
  if (wanted.requester.yields || yielding.empty()) return {};

  const SelectContext before = context_for(wanted, machine, claims, now);
  const auto will_do = [&](const Claims& leaving) {
    Records staying;
    for (const Record& claim : claims) {
      if (std::ranges::count(leaving, &claim) == 0) staying.push_back(claim);
    }
    Machine after = machine;
    for (Device* device : candidates(after)) {
      const auto is_here = [&](const Record* claim) { return claim->share_of(key_of(*device)) != nullptr; };
      if (std::ranges::any_of(leaving, is_here))
        *device = vacated(*device, before.on(*device).outsiders, staying);
    }
    SelectContext context = context_for(wanted, after, staying, now);
    keep_for_others(context);
    return static_cast<bool>(select(after, wanted.request, context));
  };
  if (!will_do(yielding)) return {};

  // `prune` spares claims from the start of the list. So the claims that we would rather end go last: the
  // newest, and those already asked to end.
  const auto is_asked = [&](const Record* claim) { return asked_.contains(claim->id); };
  std::ranges::sort(yielding, {},
                    [&](const Record* one) { return std::tuple(is_asked(one), one->since, one->id); });
  const Claims newest = prune(yielding, will_do);
  std::ranges::stable_sort(yielding, {},
                           [&](const Record* one) { return std::pair(is_asked(one), size_of(*one)); });
  const Claims largest = prune(yielding, will_do);
  const auto count_new = [&](const Claims& some) {
    return std::ssize(some) - std::ranges::count_if(some, is_asked);
  };
  return count_new(largest) < count_new(newest) ? largest : newest;
}

std::vector<std::string> Evictions::choose(const ClaimRequest& wanted, const Machine& machine,
                                           const Records& claims, const KeepForOthers& keep_for_others,
                                           Seconds now) {
  std::vector<std::string> ids;
  for (const Record* claim : fewest_to_evict(wanted, machine, claims, keep_for_others, now)) {
    asked_.try_emplace(claim->id, Asked{*claim, now, now});
    ids.push_back(claim->id);
  }
  // A claim that we have stopped asking to end may never have noticed, so its time to comply starts again.
  for (auto& [id, asked] : asked_) {
    if (std::ranges::count(ids, id) == 0 && !has_refused(asked.claim)) asked.since = now;
  }
  std::ranges::sort(ids);
  return ids;
}

}  // namespace gpudibs::claims
