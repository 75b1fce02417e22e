#pragma once

#include <optional>
#include <string>

#include "claims/store/record_file.hpp"
#include "supervisor/process_finder.hpp"

// Supervising processes that are not our children, so that their exit status goes to another parent.
namespace gpudibs::supervisor {

/// Keeps the claim of a run or a hold until process `pid` ends, the claim expires, or it is revoked. Enforces
/// the claim's Terms, and reports doing so on `output`. `source` is the saved machine, if any.
void keep_claim(claims::RecordFile& claim, std::optional<int> pid, const platform::File& output,
                const std::optional<std::string>& source);

/// Stops a job that has no supervisor left.
void stop_orphan(const JobMarks& job, Seconds grace);

}  // namespace gpudibs::supervisor
