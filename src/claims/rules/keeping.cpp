#include "claims/rules/keeping.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "claims/rules/eviction.hpp"
#include "claims/rules/expiry.hpp"
#include "claims/rules/load.hpp"

namespace gpudibs::claims {
namespace {

using GpusByLoad = std::multimap<std::tuple<bool, int, int, int>, std::string>;

bool holder_is_waiting(const Record& claim, const QueueView& view) {
  const Requester& requester = *view.requester;
  if (claim.kind == ClaimKind::hold) return claim.user == requester.user;
  return claim.process && (waits_with(claim, requester) ||
                           std::ranges::count(*view.heads, claim.process, &Record::process) > 0);
}

bool will_stay(const Record& claim, const Record& head, const QueueView& view) {
  if (holder_is_waiting(claim, view)) return true;
  if (claim.yields && !head.yields) return false;
  const bool only_at_once = head.passing || (view.requester->yields && !head.yields);
  return only_at_once || !ends_soon(claim, youth_for(head, view.now), view.now);
}

/// The GPUs that would have room for a waiter once the claims that end soon are gone, least loaded first.
GpusByLoad clearing_gpus(const Record& head, const QueueView& view) {
  const std::vector<const Record*> rivals = rivals_of(head, *view.claims);
  GpusByLoad clearing;
  for (const Share& wanted : head.gpus) {
    Load staying;
    Load firm;
    Load not_evicted;
    Load all;
    for (const Record* claim : rivals) {
      const Share* share = claim->share_of(wanted.gpu);
      if (share == nullptr) continue;
      if (will_stay(*claim, head, view)) staying.add(*share);
      if (!claim->yields) firm.add(*share);
      if (!evicts(head, *claim)) not_evicted.add(*share);
      all.add(*share);
    }
    // The least loaded GPUs are left free for the waiting request. No new claim starts on those, so their
    // load only falls, and the same GPUs are chosen next time.
    if (staying.leaves_room(wanted))
      clearing.insert(
          {{!not_evicted.leaves_room(wanted), firm.claims, not_evicted.claims, all.claims}, wanted.gpu});
  }
  return clearing;
}

}  // namespace

std::vector<const Record*> rivals_of(const Record& head, const Records& claims) {
  std::vector<const Record*> rivals = rivals_within(head.parent, claims);
  std::erase_if(rivals, [&](const Record* claim) {
    return claim->kind == ClaimKind::hold && head.kind != ClaimKind::hold && claim->user == head.user;
  });
  return rivals;
}

Seconds youth_for(const Record& head, Seconds now) {
  using std::chrono::hours;
  const Seconds waited = now - head.since;
  return std::max<Seconds>(hours(1), std::min<Seconds>(waited / 2, hours(6) + (waited / 4)));
}

bool ends_soon(const Record& claim, Seconds youth, Seconds now) {
  if (claim.until && *claim.until - now <= youth) return true;
  // A program can outstay its time limit, and then nobody knows when it will end.
  const Seconds left = claim.deadline.value_or(Seconds::max()) - now + claim.grace;
  if (left <= youth && left > -time_to_die) return true;
  return claim.kind != ClaimKind::hold && claim.saved_at.value_or(now) - claim.since < youth;
}

bool waits_with(const Record& claim, const Requester& requester) {
  return claim.process && claim.process->pid_namespace == requester.process.pid_namespace &&
         contains(requester.ancestry, *claim.process);
}

std::vector<std::vector<std::string>> kept_gpus(const Records& ahead, const QueueView& view) {
  // The GPUs already left free for an earlier request: the id of its enclosing claim, and the GPU's key.
  std::set<std::pair<std::string, std::string>> taken;
  std::vector<std::vector<std::string>> kept;
  for (const Record& head : ahead) {
    std::vector<std::string>& gpus = kept.emplace_back();
    const GpusByLoad clearing = clearing_gpus(head, view);
    if (std::cmp_less(clearing.size(), head.count)) continue;
    for (const auto& [load, gpu] : clearing) {
      if (std::cmp_less(gpus.size(), head.count) &&
          taken.emplace(scope_of(head.parent, *view.claims), gpu).second)
        gpus.push_back(gpu);
    }
  }
  return kept;
}

void keep_gpus_for(ClaimsByGpu& by_gpu, const Records& ahead, const QueueView& view) {
  const std::vector<std::vector<std::string>> kept = kept_gpus(ahead, view);
  for (std::size_t i = 0; i < ahead.size(); ++i) {
    for (const std::string& gpu : kept[i])
      by_gpu[gpu].kept_for =
          holder_label(ahead[i]) + ", ahead in the queue: " + std::string(why_kept(ahead[i], true));
  }
}

std::string_view why_kept(const Record& head, bool any_kept) {
  if (!any_kept) return "older claims, unclaimed work or other waiters are in its way";
  return head.evicts.empty() ? "it waits only for claims that are young or end soon"
                             : "yielding claims are giving way to it";
}

}  // namespace gpudibs::claims
