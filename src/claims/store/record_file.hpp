#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "claims/store/folder.hpp"
#include "claims/store/store.hpp"
#include "claims/store/witness.hpp"

// Claims, places in the queue and other records, as files. A record is alive only while its file is locked,
// so it ends when its holder exits or is killed. It ends sooner if it is revoked or expires, or if the
// process that it names exits. Beside the file is a FIFO, which the holder keeps open and others poll to hear
// of the end. A claim is also encoded in locks on folders (see witness.hpp), in case its file is deleted.
namespace gpudibs::claims {

/// How the file names of records of this kind begin, such as `claim-`.
std::string file_prefix(RecordKind kind);

/// A record that this process keeps alive in the claims folder. A forked child's copy does not withdraw it.
class RecordFile final : public PublishedRecord {
 public:
  /// Publishes the record under a new id, with the name `prefix` + id. Throws Error.
  RecordFile(FolderLocation claims_folder, RecordKind kind, Record record, std::string prefix);

  /// Takes over another process's claim, from the results of that process's `describe` and `files`.
  RecordFile(const std::vector<std::string>& description, std::span<platform::File> files);

  RecordFile(const RecordFile&) = delete;
  RecordFile& operator=(const RecordFile&) = delete;
  ~RecordFile() override;

  [[nodiscard]] const Record& record() const override { return record_; }
  [[nodiscard]] std::string name() const override { return prefix_ + record_.id; }
  void refresh() override;

  [[nodiscard]] const FolderLocation& location() const { return claims_folder_; }

  /// Copies of the claim's locks, for a job to inherit. The claim then outlives a supervisor that is killed.
  [[nodiscard]] std::vector<platform::File> inheritable_locks() const;

  /// The FIFO that announces the record's end. The record's holder polls it to learn of a revocation.
  [[nodiscard]] const platform::File& exit_fifo() const { return exit_fifo_; }
  [[nodiscard]] bool is_revoked() const;

  /// Waits until one of `files` is ready, and returns the positions of the ready ones. After half a second or
  /// `limit`, it refreshes the record and returns none. Called in a loop, it soon restores a deleted record.
  std::vector<std::size_t> keep_alive(const platform::Files& files, Seconds limit = Seconds::max());

  void set_idle_since(std::optional<Seconds> since);

  /// Updates the hold's end time from its file, in case another process has called `extend_claim`.
  void read_extension();

  /// Ends the record now and removes its files. Refreshing it afterwards does nothing.
  void withdraw();
  [[nodiscard]] bool is_withdrawn() const { return !file_; }

  /// Makes the record end when `process` does, by appending that process to its file.
  void set_process(const ProcessId& process);

  [[nodiscard]] std::vector<std::string> describe() const;
  [[nodiscard]] platform::Files files() const;

  /// Sets whether the destructor withdraws the record. Turn that off once another process has taken it over.
  void set_owned(bool owned);

 private:
  [[nodiscard]] std::string file_name() const;
  [[nodiscard]] const platform::File& folder() const { return posts_.front().folder; }
  void create_own_folder();
  void move_witnesses(std::vector<WitnessPost> posts);
  bool create_files();

  FolderLocation claims_folder_;
  RecordKind kind_ = RecordKind::claim;
  Record record_;
  std::string prefix_;
  FolderLocation location_;  // the folder that has the file: for a place in the queue, a subfolder
  // The file's folder, open. For a claim, the folders above it whose locks also encode the claim follow.
  std::vector<WitnessPost> posts_;
  platform::File file_;
  platform::File exit_fifo_;
  int owner_ = 0;
};

/// The file behind a record, which a FolderStore must have published.
inline RecordFile& file_of(PublishedRecord& record) {
  return dynamic_cast<RecordFile&>(record);
}

/// Reads a record from its file; nothing if it has ended. An unlocked file that this user owns is removed.
std::optional<Record> read_record_file(const FolderLocation& location, const platform::File& folder,
                                       RecordKind kind, const std::string& name);

/// Reads a claim from its file in the first folder of `posts`; nothing if it has ended. If the file is
/// missing, the claim is decoded from the locks that its holder keeps on the folders in `posts`.
std::optional<Record> read_claim(const FolderLocation& location, const std::vector<WitnessPost>& posts,
                                 const std::string& id);

/// A file that becomes ready when the record ends. Not open if the record has no exit FIFO.
platform::File open_exit_fifo(const FolderLocation& location, const std::string& id);

/// Ends a claim that another process of this user keeps.
std::error_code revoke_claim(const FolderLocation& location, const std::string& id);

/// Changes the end time of a hold that another process of this user has. `until` is a system uptime.
std::error_code extend_claim(const FolderLocation& location, const std::string& id, Seconds until);

}  // namespace gpudibs::claims
