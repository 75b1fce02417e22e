#pragma once

#include "claims/record.hpp"
#include "model/probe_result.hpp"

// Between records and the public values that `status` shows and saves.
namespace gpudibs::claims {

ClaimStatus claim_status(const Record& claim, const Machine& machine);

/// Each ticket, with what is kept for its head.
std::vector<WaiterStatus> queue_status(const Records& tickets, Records heads, const Records& claims,
                                       const Machine& machine, Seconds now);

/// The claims of a saved status, as they counted on that machine at that time.
Records saved_records(const ProbeResult& probed);

}  // namespace gpudibs::claims
