#pragma once

#include <optional>
#include <string>

#include "claims/store/record_file.hpp"
#include "supervisor/process_finder.hpp"

// Supervising processes that are not our children, and whose exit status we therefore can't learn.
namespace gpudibs::supervisor {

/// Keeps the claim of `gpudibs run` or `gpudibs hold` alive until process `pid` ends, or the claim expires or
/// is revoked. Enforces the claim's limits, and reports doing so on `output`. `source` names a saved
/// description of a machine to read in place of the real GPUs.
void keep_claim(claims::RecordFile& claim, std::optional<int> pid, const platform::File& output,
                const std::optional<std::string>& source);

/// Stops a job that has no supervisor left.
void stop_orphan(const JobMarks& job, Seconds grace);

}  // namespace gpudibs::supervisor
