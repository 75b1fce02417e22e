#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "gpudibs/units.hpp"

namespace gpudibs::platform {

struct FileInfo {
  std::filesystem::file_type type{};  ///< regular, directory, fifo, symlink or unknown
  std::filesystem::perms permissions{};
  std::uint64_t size = 0;
  std::pair<std::uint64_t, std::uint64_t> identity{};  ///< equal for two names of one file
  bool owned = false;                                  ///< by this process's user
  bool deleted = false;
  Time modified{};
};

/// Of the file that a path leads to.
std::optional<FileInfo> file_info(const std::string& path);

/// Of a link itself, not of its target.
std::optional<FileInfo> link_info(const std::string& path);

struct ReadResult {
  std::size_t count = 0;  ///< 0 at the end of the file
  std::error_code error{};
};

/// An open file, folder, pipe or socket. Programs that this process starts do not inherit it.
class File {
 public:
  enum class Mode : std::uint8_t {
    read,        ///< does not wait for a FIFO's writer
    read_write,  ///< likewise
    append,      ///< can read too; creates the file if it is missing
    replace,     ///< creates or empties the file
    create,      ///< as `append`, but private to the user, and fails if the file exists
    directory,
  };
  enum class Links : std::uint8_t { follow, refuse };

  /// On failure the result is false, and `error()` says why.
  static File open(const std::string& path, Mode mode, Links links = Links::follow);
  static File standard_input();
  static File standard_error();

  File() = default;
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(error_, other.error_);
    return *this;
  }
  ~File();

  explicit operator bool() const { return handle_ != closed; }
  [[nodiscard]] std::error_code error() const { return error_; }

  /// Empty if it is not open.
  [[nodiscard]] FileInfo info() const;

  [[nodiscard]] ReadResult read(std::span<char> buffer) const;

  /// Fills the buffer, unless the file ends first.
  [[nodiscard]] ReadResult read_at(std::uint64_t offset, std::span<char> buffer) const;

  /// Reads to the end, or until it has more than `limit` bytes. Nothing on failure.
  [[nodiscard]] std::optional<std::string> read_all(std::size_t limit) const;

  [[nodiscard]] std::error_code write(std::string_view data) const;

  /// Returns once what was written would survive a power cut. For a folder, that is its list of entries.
  [[nodiscard]] std::error_code sync() const;

  /// Its absolute path now, which follows any renaming. Nothing if it was deleted.
  [[nodiscard]] std::optional<std::string> path() const;

  /// Where the last read or write ended.
  [[nodiscard]] std::uint64_t position() const;

  /// For a file that is not open for appending, and a write whose failure loses nothing.
  void try_write_at(std::uint64_t offset, std::string_view data) const;

  /// For a write whose failure loses nothing.
  void try_write(std::string_view data) const { static_cast<void>(write(data)); }

  /// The umask does not apply.
  [[nodiscard]] std::error_code set_permissions(std::filesystem::perms permissions) const;

  /// Of a folder: opens one of its entries, never through a link.
  [[nodiscard]] File open_entry(const std::string& name, Mode mode) const;
  void remove_entry(const std::string& name) const;

 private:
  friend struct Native;
  static constexpr std::intptr_t closed = -1;

  std::intptr_t handle_ = closed;
  std::error_code error_;
};

/// A small file whole, such as those of /proc and /sys.
std::optional<std::string> read_file(const std::string& path, std::size_t limit = 1_MiB);

/// Creates or replaces a file.
[[nodiscard]] std::error_code write_file(const std::string& path, std::string_view data);

/// The same, but readers see the old content or the new, and a failure leaves the old.
[[nodiscard]] std::error_code replace_file(const std::string& path, std::string_view data);

/// Makes a file and its name survive a power cut.
[[nodiscard]] std::error_code sync_file(const std::string& path);

/// As `replace_file`, and the new content survives a power cut.
[[nodiscard]] std::error_code store_file(const std::string& path, std::string_view data);

void remove_file(const std::string& path);

/// Makes a named pipe, private to the user.
[[nodiscard]] std::error_code make_fifo(const std::string& path);

enum class Access : std::uint8_t { list, read, write, read_write, execute };

/// Why this process may not use a file or folder in that way; no error if it may.
std::error_code check_access(const std::string& path, Access access);

/// Whether a write failed for lack of space or quota, or at a limit on file sizes.
bool is_out_of_space(std::error_code error);

}  // namespace gpudibs::platform
