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

/// The records in a machine's claims folder, plus the claims of a saved status, which never end. Each call
/// finds the folder anew, so it may be deleted at any time. Only `publish` and `lock` create the folder.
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
  /// The folder and its other posts, as last listed. They stay open, since closing them is slow under many
  /// locks.
  std::vector<WitnessPost> listed_;
  std::map<std::string, Record> saved_claims_;                   // the claims of a saved status, by id
  std::vector<std::pair<std::string, platform::File>> watched_;  // each watched record's id and exit FIFO
  bool lock_was_stuck_ = false;
};

}  // namespace gpudibs::claims
