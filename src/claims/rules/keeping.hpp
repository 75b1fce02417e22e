#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "claims/rules/accounting.hpp"

// Which GPUs are kept idle for the heads of the queues, so that small jobs can't starve a large one. A head
// lists the GPUs that it could get once the jobs on them end. Whoever stands behind it works out the rest
// from the claims, so a GPU is kept from the moment that it is free.
namespace gpudibs::claims {

/// How long a claim is young to a head: an hour, or half of the head's wait if that is more. After a day it
/// grows half as fast, since most waste comes of keeping GPUs behind jobs that are many hours old. As it
/// grows, every claim becomes young, and so nobody starves.
Seconds youth_for(const Record& head, Seconds now);

/// Whether a claim is young, or known to end within that span. A job that has run long will probably run
/// long. A hold lasts as long as it says.
bool ends_soon(const Record& claim, Seconds youth, Seconds now);

/// Whether a claim is of the requester's process or of an ancestor, which would wait with it.
bool waits_with(const Record& claim, const Requester& requester);

/// The records as one requester sees them.
struct QueueView {
  const Records* claims;
  const Records* heads;  ///< all of them, in any order
  const Requester* requester;
  Seconds now;
};

/// For each of `ahead` in turn, the GPUs that are kept for it: those closest to fitting it, provided that it
/// would fit once the claims that end soon have ended. A claim does not end soon if its holder is waiting,
/// as the requester is about to. For a head that is passing, and from a yielding requester, GPUs are kept
/// only for a head that can have them at once.
std::vector<std::vector<std::string>> kept_gpus(const Records& ahead, const QueueView& view);

/// Marks those GPUs in a context.
void keep_gpus_for(ClaimsByGpu& by_gpu, const Records& ahead, const QueueView& view);

/// Why GPUs are kept for a head, or why none are.
std::string_view why_kept(const Record& head, bool any_kept);

}  // namespace gpudibs::claims
