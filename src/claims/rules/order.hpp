#pragma once

#include <map>
#include <string>

#include "claims/record.hpp"

// The order in which the competing waiters are served. Each waiter's `since` is when it took its present
// place.
namespace gpudibs::claims {

/// Sorts waiters: the user who holds the fewest GPUs first, and then the longest wait. A share counts as its
/// fraction of a GPU, and a yielding claim as nothing. Each hour waited counts as one GPU less, so that every
/// user gets a turn. Waiters that have an earlier request of their user before them follow, and those with
/// --yield come last.
void order_heads(Records& heads, const Records& claims, Seconds now);

/// The waiters in `heads` that compete with `own` and are served before it, first to last.
Records heads_before(const Record& own, Records heads, const Records& claims, Seconds now);

/// The waiters of all queues, in about the order in which they would be served: the queues take turns.
Records interleave(const std::map<std::string, Records>& queues, const Records& claims, Seconds now);

}  // namespace gpudibs::claims
