#pragma once

#include "claims/record.hpp"
#include "model/probe_result.hpp"

// Converts between records and the public values that `status` shows and saves.
namespace gpudibs::claims {

ClaimStatus claim_status(const Record& claim, const Machine& machine);

/// The status of each waiting request in `tickets`, with the GPUs that are kept idle for it. `heads` are the
/// waiting requests that now compete for GPUs.
std::vector<WaiterStatus> queue_status(const Records& tickets, Records heads, const Records& claims,
                                       const Machine& machine, Seconds now);

/// The claims listed in saved `status` output, as records that never expire. Empty for a live machine.
Records saved_records(const ProbeResult& probed);

}  // namespace gpudibs::claims
