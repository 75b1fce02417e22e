#pragma once

#include "claims/record.hpp"
#include "model/probe_result.hpp"

// Converts between records and the public values that `status` shows and saves.
namespace gpudibs::claims {

ClaimStatus claim_status(const Record& claim, const Machine& machine);

/// The status of each waiter in `tickets`, with the GPUs that are kept idle for it.
std::vector<WaiterStatus> queue_status(const Records& tickets, Records heads, const Records& claims,
                                       const Machine& machine, Seconds now);

/// The claims in a saved status, as records that don't age. There are none for a live machine.
Records saved_records(const ProbeResult& probed);

}  // namespace gpudibs::claims
