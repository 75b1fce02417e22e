#pragma once

#include "claims/record.hpp"
#include "claims/usage/entry.hpp"
#include "platform/file.hpp"

namespace gpudibs::claims {

/// Whether a claim goes in the usage log. One made inside a job does not, since that job's claim is logged.
inline bool is_logged(const Record& claim) {
  return !claim.usage_log.empty() && claim.parent.empty();
}

/// Keeps one claim's line in the usage log. The line is appended at once, and overwritten as the claim goes
/// on, so a killed process loses only the time since its last update. Failures to write are ignored.
class UsageWriter {
 public:
  /// Counts from now, not from the claim's start, so no time is logged twice when a supervisor takes over.
  explicit UsageWriter(const Record& claim);
  UsageWriter(const UsageWriter&) = delete;
  UsageWriter& operator=(const UsageWriter&) = delete;

  /// Records the claim's final length.
  ~UsageWriter() { update(false); }

  /// Records the claim's length so far. `idle` says that its GPUs showed no work since the last update.
  void update(bool idle);

 private:
  Seconds since_;
  UsageEntry entry_;
  platform::File file_;
  std::uint64_t offset_ = 0;
};

}  // namespace gpudibs::claims
