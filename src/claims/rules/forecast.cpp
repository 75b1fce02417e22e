#include "claims/rules/forecast.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "claims/rules/keeping.hpp"
#include "claims/rules/load.hpp"
#include "claims/rules/reachable.hpp"

namespace gpudibs::claims {
namespace {

constexpr Seconds unknown_time{std::numeric_limits<double>::infinity()};

Seconds expected_end(const Record& claim, const Record& head, Seconds now) {
  if (claim.yields && !head.yields) return Seconds(0);
  // A hold can be extended. A job that has outlasted its expected length may run for any time.
  if (claim.until) return *claim.until;
  return claim.length && claim.since + *claim.length > now ? claim.since + *claim.length : unknown_time;
}

/// When enough of the claims on a GPU will have ended for `wanted` to fit there.
Seconds time_of_room(const Share& wanted, const Record& head, const std::vector<const Record*>& rivals,
                     Seconds now) {
  std::multimap<Seconds, const Share*, std::greater<>> by_end;
  for (const Record* claim : rivals) {
    if (const Share* share = claim->share_of(wanted.gpu))
      by_end.emplace(expected_end(*claim, head, now), share);
  }
  Load staying;
  for (const auto& [end, share] : by_end) {
    staying.add(*share);
    if (!staying.leaves_room(wanted)) return end;
  }
  return Seconds(0);
}

/// What waiters have in common if they compete for the same GPUs, and need the same room there.
auto kind_of(const Record& waiter) {
  return std::pair(waiter.queue, waiter.wants);
}

}  // namespace

std::vector<Opening> find_openings(const Record& head, const ClaimRequest& wanted, const Machine& machine,
                                   const Records& claims, Seconds now) {
  const std::vector<const Record*> rivals = rivals_of(head, claims);
  const auto has_end = [&](const Record* claim) { return expected_end(*claim, head, now) != unknown_time; };
  if (std::ranges::none_of(rivals, has_end)) return {};
  std::vector<Opening> openings;
  for (const Share& share : ReachableGpus().update(wanted, machine, claims, {}, now)) {
    if (const Seconds time = time_of_room(share, head, rivals, now); time != unknown_time)
      openings.push_back({share.gpu, time});
  }
  std::ranges::stable_sort(openings, {}, &Opening::time);
  // Under a quota, the user's later requests can count only on the GPUs that this one gives back.
  if (wanted.max_gpus && std::ssize(openings) > head.count)
    openings.resize(static_cast<std::size_t>(head.count));
  return openings;
}

std::vector<std::optional<Seconds>> forecast_starts(const Records& waiters, const Records& heads,
                                                    Seconds now) {
  std::map<std::pair<std::string, std::string>, const Record*> head_of_kind;
  for (const Record& waiter : waiters) {
    const auto head = std::ranges::find(heads, waiter.id, &Record::ticket);
    if (head != heads.end()) head_of_kind.emplace(kind_of(waiter), &*head);
  }
  std::map<std::pair<std::string, std::string>, Seconds> taken_until;  // by enclosing claim and GPU
  std::vector<std::optional<Seconds>> starts(waiters.size());
  for (std::size_t place = 0; place < waiters.size(); ++place) {
    const Record& waiter = waiters[place];
    const auto head = head_of_kind.find(kind_of(waiter));
    if (head == head_of_kind.end()) break;  // it could take any GPU, for any time
    std::vector<Opening> openings = head->second->openings;
    for (auto& [gpu, time] : openings) time = std::max({time, now, taken_until[{waiter.parent, gpu}]});
    std::ranges::stable_sort(openings, {}, &Opening::time);
    const auto count = static_cast<std::size_t>(std::max(waiter.count, 1));
    const Seconds start = openings.size() < count ? unknown_time : openings[count - 1].time;
    openings.resize(std::min(openings.size(), count));
    for (const Opening& opening : openings)
      taken_until[{waiter.parent, opening.gpu}] = start + waiter.length.value_or(unknown_time);
    if (start != unknown_time) starts[place] = start;
  }
  return starts;
}

}  // namespace gpudibs::claims
