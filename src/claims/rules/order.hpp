#pragma once

#include <vector>

#include "claims/record.hpp"
#include "select/select.hpp"

// Who goes first among the heads of the users' queues. A head's record lists the GPUs that it could get once
// the jobs on them end, and its `since` is when it became the head.
namespace gpudibs::claims {

/// Whoever holds the fewest GPUs comes first, and then whoever has waited longest. Each hour of waiting
/// counts as one GPU less, so that a user with a permanent claim gets a turn too.
void order_heads(Records& heads, const Records& claims, Time time);

/// Those of `heads` that compete with `own` and come before it, in order.
Records heads_before(const Record& own, Records heads, const Records& claims, Time time);

/// Keeps for each of `ahead` in turn the GPUs that are closest to fitting it, so that small jobs can't starve
/// it.
void keep_gpus_for(ClaimsByGpu& by_gpu, const Records& ahead, const Records& claims);

/// The waiters of all queues, in about the order in which they would be served: the queues take turns.
Records interleave(const std::vector<Records>& queues, const Records& claims, Time time);

}  // namespace gpudibs::claims
