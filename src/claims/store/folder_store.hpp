#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "claims/store/folder.hpp"
#include "claims/store/record_file.hpp"
#include "claims/store/store.hpp"
#include "model/probe_result.hpp"

namespace gpudibs::claims {

/// The claims and waiting requests in a machine's claims folder, plus any claims loaded from a saved
/// `gpudibs status`, which never end. Each call looks the folder up anew, so the folder may be deleted at any
/// time. Only `publish` and `lock` create it.
class FolderStore final : public Store {
 public:
  explicit FolderStore(const ProbeResult& probed);
  explicit FolderStore(FolderLocation location) : location_(std::move(location)) {}

  std::vector<std::string> names(RecordKind kind) override;
  std::optional<Record> read(RecordKind kind, const std::string& name) override;
  std::unique_ptr<PublishedRecord> publish(RecordKind kind, Record record,
                                           const std::string& prefix) override;
  std::unique_ptr<StoreLock> lock(Seconds timeout) override;
  void watch(RecordKind kind, const std::string& id) override;
  void stop_watching() override { watched_.clear(); }
  std::vector<std::string> wait(Seconds limit, const platform::Files& others) override;

  [[nodiscard]] const FolderLocation& location() const { return location_; }

 private:
  [[nodiscard]] FolderLocation location_of(RecordKind kind) const;

  FolderLocation location_;
  /// The claims folder and the folders above it whose file locks hold backup copies of claims, as opened for
  /// the last listing. They stay open, since closing a folder that has many locks is slow.
  std::vector<WitnessPost> listed_;
  // The claims that were loaded from a saved `gpudibs status`, by id.
  std::map<std::string, Record> saved_claims_;
  // The id of each watched claim or request, and the FIFO that signals its end.
  std::vector<std::pair<std::string, platform::File>> watched_;
  bool lock_was_stuck_ = false;
};

}  // namespace gpudibs::claims
