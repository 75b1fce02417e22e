#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "claims/store/folder.hpp"
#include "claims/store/store.hpp"

// Records as files. A record is alive only while its file is locked, so it ends with its holder, however that
// ends. It ends sooner if it is revoked, expires, or loses its process. Beside it is its exit FIFO, which the
// holder keeps open and others poll to hear of the end.
namespace gpudibs::claims {

/// How the names of this kind's files begin.
std::string file_prefix(RecordKind kind);

/// A forked child's copy withdraws nothing.
class RecordFile final : public PublishedRecord {
 public:
  /// Publishes, as `Store::publish` describes. Throws Error.
  RecordFile(FolderLocation claims_folder, RecordKind kind, Record record, std::string prefix);

  /// Takes over a claim that another process has described with `describe` and `files`.
  RecordFile(const std::vector<std::string>& description, std::span<platform::File> files);

  RecordFile(const RecordFile&) = delete;
  RecordFile& operator=(const RecordFile&) = delete;
  ~RecordFile() override;

  [[nodiscard]] const Record& record() const override { return record_; }
  [[nodiscard]] std::string name() const override { return prefix_ + record_.id; }
  bool refresh() override;

  [[nodiscard]] const FolderLocation& location() const { return claims_folder_; }

  /// Whoever has this file open keeps the record alive.
  [[nodiscard]] const platform::File& locked_file() const { return file_; }

  /// To its holder, it becomes ready only when the record is revoked.
  [[nodiscard]] const platform::File& exit_fifo() const { return exit_fifo_; }
  [[nodiscard]] bool is_revoked() const;

  /// Waits until one of `files` is ready, and returns their positions. If none is within half a second or
  /// `limit`, it refreshes the record and returns none. So a record that is deleted comes back within a
  /// second.
  std::vector<std::size_t> keep_alive(const platform::Files& files, Seconds limit = Seconds::max());

  void set_idle_since(std::optional<Seconds> since);

  /// Takes in a later end that `extend_claim` has given it.
  void read_extension();

  /// Ends it now. It then has no files, and refreshing it does nothing.
  void withdraw();
  [[nodiscard]] bool is_withdrawn() const { return !file_; }

  /// Makes it end with this process, for a record that was published with none.
  void set_process(const ProcessId& process);

  [[nodiscard]] std::vector<std::string> describe() const;
  [[nodiscard]] platform::Files files() const;

  /// Whether this process withdraws the record on destruction. Turn it off once another has taken it over.
  void set_owned(bool owned);

 private:
  [[nodiscard]] std::string file_name() const;
  void create_own_folder();
  bool create_files();

  FolderLocation claims_folder_;
  RecordKind kind_ = RecordKind::claim;
  Record record_;
  std::string prefix_;
  FolderLocation location_;  // for a ticket, the queue's folder
  platform::File folder_;
  platform::File file_;
  platform::File exit_fifo_;
  int owner_ = 0;
};

/// For a record that a FolderStore published.
inline RecordFile& file_of(PublishedRecord& record) {
  return dynamic_cast<RecordFile&>(record);
}

/// The record in one of a folder's files, if it is alive. A dead file of this user's is removed.
std::optional<Record> read_record_file(const FolderLocation& location, const platform::File& folder,
                                       RecordKind kind, const std::string& name);

/// A file that becomes ready when the record ends. Not open if the record has no exit FIFO.
platform::File open_exit_fifo(const FolderLocation& location, const std::string& id);

/// Ends a claim that another process of this user keeps.
std::error_code revoke_claim(const FolderLocation& location, const std::string& id);

/// Gives such a claim a later end.
std::error_code extend_claim(const FolderLocation& location, const std::string& id, Seconds until);

}  // namespace gpudibs::claims
