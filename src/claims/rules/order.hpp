#pragma once

#include <map>
#include <string>

#include "claims/record.hpp"

// The order in which competing requests get GPUs. A request's wait counts from `Record::since`, which is
// reset when the request becomes the first in its user's queue.
namespace gpudibs::claims {

/// Sorts waiting requests by how many GPUs their user holds, fewest first, and then by the longest wait. Part
/// of a GPU counts as its fraction, and a claim with --yield as nothing. Each hour waited counts as one GPU
/// less, so that every user gets a turn. Two groups sort after the rest: requests whose user has an earlier
/// one in the same queue, and then requests with --yield.
void order_heads(Records& heads, const Records& claims, Seconds now);

/// The waiters in `heads` that compete with `own` and are served before it, first to last.
Records heads_before(const Record& own, Records heads, const Records& claims, Seconds now);

/// The waiters of all queues, in about the order in which they would be served: the queues take turns.
Records interleave(const std::map<std::string, Records>& queues, const Records& claims, Seconds now);

}  // namespace gpudibs::claims
