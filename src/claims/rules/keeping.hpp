#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "claims/rules/accounting.hpp"

// Which GPUs are kept idle for earlier waiters, so that small jobs can't starve a large one. Each competing
// waiter publishes the GPUs that it could get once their jobs end. Each later waiter works out from the
// claims which of them to leave alone, so a GPU is kept from the moment that it is free.
namespace gpudibs::claims {

/// The claims that can be in a waiting request's way. A user's own hold is not in the way of their jobs.
std::vector<const Record*> rivals_of(const Record& head, const Records& claims);

/// The age below which the waiting request `head` expects a claim to end soon: an hour, or half the time that
/// the request has waited if that is more. This limit grows until it covers every claim, so nobody starves.
/// After a day's wait it grows half as fast, since keeping GPUs idle behind very old jobs wastes the most.
Seconds youth_for(const Record& head, Seconds now);

/// Whether a claim is due to end within `youth`, or is a job younger than that. Older jobs tend to run on.
bool ends_soon(const Record& claim, Seconds youth, Seconds now);

/// Whether the requester's process or an ancestor holds the claim. Such a claim won't end while the request
/// waits.
bool waits_with(const Record& claim, const Requester& requester);

/// The live claims and waiters, as one requester sees them at one moment.
struct QueueView {
  const Records* claims;
  const Records* heads;  ///< the waiters that compete for GPUs, from all queues, in any order
  const Requester* requester;
  Seconds now;
};

/// For each waiting request in `ahead`, the GPUs that later requests must leave free for it: the least loaded
/// of those where it would fit once the claims that end soon are gone. A claim whose holder is itself waiting
/// does not end soon. A request gets only GPUs that it can have at once if its user has an earlier request
/// waiting, or if `view.requester` uses --yield and the request does not.
std::vector<std::vector<std::string>> kept_gpus(const Records& ahead, const QueueView& view);

/// Sets `kept_for` on each GPU that must be left free for one of the waiting requests in `ahead`.
void keep_gpus_for(ClaimsByGpu& by_gpu, const Records& ahead, const QueueView& view);

/// Says in words why GPUs are kept idle for a waiter, or why none are.
std::string_view why_kept(const Record& head, bool any_kept);

}  // namespace gpudibs::claims
