#pragma once

#include "claims/record.hpp"
#include "claims/usage/entry.hpp"
#include "platform/file.hpp"

namespace gpudibs::claims {

/// Keeps one claim's line in the usage log. The line is appended at once and then overwritten as the claim
/// goes on, so a keeper that is killed loses only the time since its last update. No failure is reported.
class UsageWriter {
 public:
  explicit UsageWriter(const Record& claim);
  UsageWriter(const UsageWriter&) = delete;
  UsageWriter& operator=(const UsageWriter&) = delete;

  /// The claim ends here.
  ~UsageWriter() { update(false); }

  /// `idle` says whether the GPUs showed no work since the last update.
  void update(bool idle);

 private:
  Seconds since_;
  UsageEntry entry_;
  platform::File file_;
  std::uint64_t offset_ = 0;
};

}  // namespace gpudibs::claims
