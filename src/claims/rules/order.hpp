#pragma once

#include <vector>

#include "claims/record.hpp"

// Who goes first among the heads of the users' queues. A head's `since` is when it took its present place.
namespace gpudibs::claims {

/// Whoever holds the fewest GPUs comes first, and then whoever has waited longest. A share counts as its
/// fraction of a GPU, and a yielding claim as nothing. Each hour of waiting counts as one GPU less, so that a
/// user with a permanent claim gets a turn too. After all those come the heads that are passing an earlier
/// request, and last those that yield.
void order_heads(Records& heads, const Records& claims, Seconds now);

/// Those of `heads` that compete with `own` and come before it, in order.
Records heads_before(const Record& own, Records heads, const Records& claims, Seconds now);

/// The waiters of all queues, in about the order in which they would be served: the queues take turns.
Records interleave(const std::vector<Records>& queues, const Records& claims, Seconds now);

}  // namespace gpudibs::claims
