#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "claims/record.hpp"
#include "claims/store/folder.hpp"

// Records as files. A record is alive while its file is write-locked, so it ends with its holder, however
// that ends. Beside it stands its bell: a FIFO that the holder keeps open, and that others poll to hear of
// the end.
namespace gpudibs::claims {

/// A kind of file, named by its prefix and then an id.
struct Topic {
  std::string prefix;
  std::optional<Seconds> lifetime{};  ///< it is ignored if not touched for so long
  bool has_bell = true;
};

inline Topic claim_topic() {
  return {"claim-"};
}

bool is_revoked(const platform::Fd& record);

/// A record that this process has published, and withdraws on destruction. A forked child's copy does not.
class RecordFile {
 public:
  /// Gives the record a fresh id. Throws Error.
  RecordFile(const FolderLocation& place, Topic topic, Record record);
  RecordFile(RecordFile&&) noexcept = default;
  RecordFile& operator=(RecordFile&&) = delete;
  ~RecordFile();

  [[nodiscard]] const Record& record() const { return record_; }
  [[nodiscard]] const FolderLocation& place() const { return folder_.place(); }
  [[nodiscard]] std::string name() const { return topic_.prefix + record_.id; }
  [[nodiscard]] int lock() const { return file_.get(); }
  [[nodiscard]] int bell() const { return bell_.get(); }
  [[nodiscard]] std::vector<int> descriptors() const {
    return {file_.get(), bell_.get(), folder_.descriptor()};
  }

  /// Renews its lifetime, and publishes it again if it was deleted.
  void refresh();

  /// Makes it end with this process, for a record that was published with none.
  void tie_to(const platform::ProcessId& process);

  /// Ends it in a way that whoever has its file open can tell, even after it is gone.
  void revoke() const;

  /// False in a forked child that has not taken it over, and once it is moved from.
  [[nodiscard]] bool is_ours() const;

  [[nodiscard]] bool revoked() const { return is_revoked(file_); }

  /// After a fork, the child takes it over and the parent leaves it.
  void take_over();
  void leave() { owner_ = 0; }

  /// Hands a claim to a process that already runs. No file may be put into the parcel after it.
  void pack_into(platform::Parcel& parcel) &&;
  static RecordFile unpack_claim(platform::Parcel& parcel);

 private:
  explicit RecordFile(Folder folder);
  bool publish();

  Folder folder_;
  Topic topic_;
  Record record_;
  platform::Fd file_;
  platform::Fd bell_;
  int owner_;
};

/// The record in a file, if it is alive. A dead file of our own is removed.
std::optional<Record> read_live(const Folder& folder, const Topic& topic, const std::string& name);

/// The live records of a topic among `names`, oldest first.
Records read_all_live(const Folder& folder, const Topic& topic, const std::vector<std::string>& names);

inline Records live_claims(const Folder& folder) {
  return read_all_live(folder, claim_topic(), folder.names());
}

/// A descriptor that becomes ready when the record ends. If the holder has lost its bell, it never does.
platform::Fd listen_to(const Folder& folder, const std::string& id);

/// Ends a claim that another process of this user keeps. On failure errno says why.
bool revoke(const Folder& folder, const std::string& id);

}  // namespace gpudibs::claims
