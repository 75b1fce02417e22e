#include "claims/rules/cycle.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "claims/rules/keeping.hpp"
#include "claims/rules/quota.hpp"
#include "claims/rules/reachable.hpp"

namespace gpudibs::claims {
namespace {

bool has_id(const std::vector<std::string>& ids, const std::string& id) {
  return std::ranges::find(ids, id) != ids.end();
}

/// The waiters that `first` waits for, directly or through others.
std::set<const Record*> awaited_by(const Record& first, const Records& heads) {
  std::set<const Record*> reached;
  for (std::vector<const Record*> left{&first}; !left.empty();) {
    const Record& waiter = *left.back();
    left.pop_back();
    for (const Record& holder : heads) {
      const bool is_awaited = std::ranges::find_first_of(waiter.awaits, holder.holds) != waiter.awaits.end();
      if (is_awaited && reached.insert(&holder).second) left.push_back(&holder);
    }
  }
  return reached;
}

}  // namespace

void link_to_claims(Record& head, const ClaimRequest& wanted, const Machine& machine, const Records& claims,
                    const Records& others, Seconds now) {
  if (head.detached) return;  // a background job's wait does not block the program that submitted it
  const std::vector<const Record*> rivals = rivals_within(wanted.requester.parent, claims);
  Records stuck;
  for (const Record* claim : rivals) {
    // A claim with an idle limit ends by itself.
    if (waits_with(*claim, wanted.requester) && !claim->idle_limit) stuck.push_back(*claim);
  }
  head.holds = transformed(stuck, &Record::id);
  if (stuck.empty() || machine.devices.empty()) return;

  if (!is_blocked_by(stuck, wanted, machine, claims, now)) {
    for (const Record* claim : rivals) {
      const auto holds_it = [&](const Record& other) { return has_id(other.holds, claim->id); };
      if (!has_id(head.holds, claim->id) && std::ranges::any_of(others, holds_it)) stuck.push_back(*claim);
    }
    if (!is_blocked_by(stuck, wanted, machine, claims, now)) return;
  }
  const std::vector<std::string> eligible = eligible_gpus(wanted, machine, claims, now);
  const bool over_quota = why_over_quota(wanted, machine, stuck, now).has_value();
  std::erase_if(stuck, [&](const Record& claim) {
    if (over_quota) return claim.user != head.user;
    return std::ranges::none_of(eligible, [&](const std::string& gpu) { return claim.share_of(gpu); });
  });
  head.awaits = transformed(stuck, &Record::id);
}

std::optional<Cycle> cycle_of(const Record& head, const Records& others, const Records& claims) {
  if (head.awaits.empty()) return std::nullopt;
  Records heads = others;
  const Record& own = heads.emplace_back(head);
  Cycle cycle;
  std::set<std::string> awaited;
  for (const Record* waiter : awaited_by(own, heads)) {
    if (!awaited_by(*waiter, heads).contains(&own)) return std::nullopt;
    cycle.waiters.push_back(*waiter);
    awaited.insert(waiter->awaits.begin(), waiter->awaits.end());
  }
  for (const std::string& id : awaited) {
    // A published request can be out of date: a claim that it awaits may since have ended, or that claim's
    // holder may have stopped waiting.
    const Record* claim = find_record(claims, id);
    const auto holds_it = [&](const Record& waiter) { return has_id(waiter.holds, id); };
    if (claim == nullptr || std::ranges::none_of(cycle.waiters, holds_it)) return std::nullopt;
    cycle.claims.push_back(*claim);
  }
  std::ranges::sort(cycle.waiters, {},
                    [](const Record& waiter) { return std::tie(waiter.since, waiter.id); });
  return cycle;
}

std::string describe(const Cycle& cycle, const Record& head) {
  const Record& first = cycle.claims.front();
  if (std::ranges::all_of(cycle.claims, [&](const Record& claim) { return has_id(head.holds, claim.id); })) {
    return text::format("only a release of your own can serve it: claim {} of {} waits with this request",
                        first.id, holder_label(first));
  }
  std::vector<std::string> parts;
  for (const Record& waiter : cycle.waiters) {
    const auto held = std::ranges::find_first_of(cycle.claims, waiter.holds, {}, &Record::id);
    parts.push_back(text::format("pid {} of {} holds claim {} and waits for {}",
                                 waiter.process.value_or(ProcessId()).pid, holder_label(*held), held->id,
                                 waiter.wants));
  }
  return "it is in a cycle of claims that wait for each other: " + text::join(parts, "; ");
}

void CycleWatch::follow(const std::optional<Cycle>& cycle, Seconds now) {
  is_in_cycle_ = cycle.has_value();
  if (!cycle || std::ranges::equal(cycle->claims, ids_, {}, &Record::id)) return;
  ids_ = transformed(cycle->claims, &Record::id);
  idleness_ = Idleness(now);
  idle_for_ = {};
  all_gpus_ = {};
  for (const Record& claim : cycle->claims) {
    for (const Share& share : claim.gpus) {
      if (all_gpus_.share_of(share.gpu) == nullptr) all_gpus_.gpus.push_back(share);
    }
  }
}

void CycleWatch::update(const Machine& machine, Seconds now) {
  if (!ids_.empty()) idle_for_ = idleness_.update(all_gpus_, machine, now);
}

}  // namespace gpudibs::claims
