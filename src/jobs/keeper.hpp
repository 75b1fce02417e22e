#pragma once

#include <optional>

#include "claims/store/record_file.hpp"

namespace gpudibs::claims {

/// How soon a record that was deleted comes back.
inline constexpr Seconds refresh_period{0.5};

/// A copy of the lock that survives exec, so that a job keeps its claim if its keeper is killed.
platform::Fd lend_lock(const RecordFile& claim);

/// Hands a claim to a small detached process, which keeps it until process `pid` ends, its time is up, or it
/// is revoked. The caller's copy of the lock stays open for as long as `claim` lives.
void start_keeper(RecordFile& claim, std::optional<int> pid);

}  // namespace gpudibs::claims
