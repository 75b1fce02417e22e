#pragma once

#include <vector>

#include "claims/record.hpp"
#include "select/select.hpp"

// Who goes first among the waiters at the fronts of their lines. Pure. A front's record lists the GPUs that
// it could get once the jobs on them end, and `since` is when it reached the front.
namespace gpudibs::claims {

/// Whoever holds the fewest GPUs comes first, and then whoever has stood longest. Each hour of standing
/// counts as one GPU less, so that a user with a permanent claim gets a turn too.
void order_fronts(Records& fronts, const Records& claims, Time time);

/// Lets each of `ahead` in turn earmark the GPUs that are closest to fitting it.
void earmark(ClaimsByGpu& by_gpu, const Records& ahead, const Records& claims);

}  // namespace gpudibs::claims
