#pragma once

#include <optional>
#include <string>

#include "claims/store/record_file.hpp"
#include "supervisor/process_finder.hpp"

// Supervising processes that something else started, and whose exit status goes there.
namespace gpudibs::supervisor {

/// Keeps the claim of a run or a hold until process `pid` ends, its time is up, or it is revoked. It holds
/// the claim to its Terms, and says so on `output`. `source` is the saved machine, if there is one.
void keep_claim(claims::RecordFile& claim, std::optional<int> pid, const platform::File& output,
                const std::optional<std::string>& source);

/// Stops a job that has no supervisor left.
void stop_orphan(const JobMarks& job, Seconds grace);

}  // namespace gpudibs::supervisor
