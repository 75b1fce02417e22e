#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpudibs/errors.hpp"
#include "gpudibs/machine.hpp"
#include "platform/channel.hpp"
#include "platform/file.hpp"

namespace gpudibs::claims {

/// Where a machine's claims are kept.
struct FolderLocation {
  std::string path;     ///< absolute
  bool shared = true;   ///< between users; else it must be this user's alone
  bool chosen = false;  ///< by GPUDIBS_DIR, so it may be a link

  bool operator==(const FolderLocation&) const = default;
};

FolderLocation folder_for(const Machine& machine);

/// An open claims folder.
class Folder {
 public:
  /// Nothing if it is not there. Both throw an Error that says how to mend a folder that can't be used.
  static std::optional<Folder> open(const FolderLocation& place);
  static Folder create(const FolderLocation& place);

  /// As `RecordFile` does it.
  void pack_into(platform::Parcel& parcel) &&;
  static Folder unpack(platform::Parcel& parcel);

  [[nodiscard]] const FolderLocation& place() const { return place_; }
  [[nodiscard]] int descriptor() const { return directory_.get(); }
  [[nodiscard]] std::vector<std::string> names(std::size_t most = SIZE_MAX) const;

  /// Where tickets are kept, apart, so that a long queue does not slow a pick.
  [[nodiscard]] FolderLocation queue() const;

  /// Opens an entry to read. It follows no link, and does not hang on a FIFO.
  [[nodiscard]] platform::Fd open_entry(const std::string& name) const;

 private:
  Folder(FolderLocation place, platform::Fd directory)
      : place_(std::move(place)), directory_(std::move(directory)) {}

  FolderLocation place_;
  platform::Fd directory_;
};

Error unusable(const FolderLocation& place, int error);

/// A folder's mutex, if it can be had in time. It saves retries and keeps order: no claim's safety rests on
/// it.
class Turn {
 public:
  static constexpr Seconds patience{0.25};

  explicit Turn(const Folder& folder, Seconds allowance = patience);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

  explicit operator bool() const { return held_; }

 private:
  platform::Fd mutex_;
  bool held_ = false;
};

}  // namespace gpudibs::claims
