#include "claims/queue/grant.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "claims/rules/quota.hpp"

namespace gpudibs::claims {
namespace {

/// The pause before another try. It is random, so that two claimants who collided don't collide again.
Seconds back_off(unsigned failures) {
  return std::chrono::microseconds(random_below(std::uint64_t{1000} << std::min(failures, 7U)));
}

}  // namespace

std::optional<Grant> try_to_claim(Store& store, Clock& clock, const ClaimRequest& wanted,
                                  const Machine& machine, const Decide& decide) {
  for (unsigned failures = 0;; clock.sleep(back_off(++failures))) {
    const std::unique_ptr<StoreLock> lock = store.lock(lock_timeout);
    const Records claims = live_claims(store, machine);
    SelectContext context = context_for(wanted, machine, claims, clock.now());
    Decision decision = decide(claims, context);
    if (!decision) return std::nullopt;

    std::unique_ptr<PublishedRecord> claim =
        store.publish(RecordKind::claim, record_for(wanted, decision, context, claims, clock.now()), "");

    Records others = live_claims(store, machine);
    std::erase_if(others, [&](const Record& other) { return other.id == claim->record().id; });
    if (!still_fits(wanted.request, decision, context_for(wanted, machine, others, clock.now())) ||
        !is_within_quota(wanted, claim->record(), others))
      continue;
    const Record* enclosing = find_record(claims, claim->record().parent);
    return Grant{std::move(claim), std::move(decision), enclosing ? std::optional(*enclosing) : std::nullopt};
  }
}

}  // namespace gpudibs::claims
