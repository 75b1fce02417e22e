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
  std::pair<std::uint64_t, std::uint64_t> identity{};  ///< the device and inode numbers
  bool owned = false;                                  ///< whether this process's user owns the file
  bool deleted = false;
  Time modified{};
};

/// Describes the file that a path leads to, following links. Nothing if there is none.
std::optional<FileInfo> file_info(const std::string& path);

/// As `file_info`, but describes a symbolic link itself, and not its target.
std::optional<FileInfo> link_info(const std::string& path);

struct ReadResult {
  std::size_t count = 0;  ///< the bytes read; 0 at the end of the file
  std::error_code error{};
};

/// An open file, folder, pipe or socket. Programs that this process starts do not inherit it.
class File {
 public:
  enum class Mode : std::uint8_t {
    read,  ///< opening a FIFO in this mode or `read_write` does not wait for a writer
    read_write,
    append,   ///< read and append; creates the file if it is missing
    replace,  ///< creates or empties the file
    create,   ///< as `append`, but private to the user, and fails if the file exists
    directory,
  };
  enum class Links : std::uint8_t { follow, refuse };

  /// Opens a file. On failure the result converts to false, and `error()` says why.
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

  /// The file's type, size and owner. All are defaults if the file is not open.
  [[nodiscard]] FileInfo info() const;

  [[nodiscard]] ReadResult read(std::span<char> buffer) const;

  /// Reads from `offset` until the buffer is full or the file ends.
  [[nodiscard]] ReadResult read_at(std::uint64_t offset, std::span<char> buffer) const;

  /// Reads to the end of the file, or until more than `limit` bytes are read. Nothing on failure.
  [[nodiscard]] std::optional<std::string> read_all(std::size_t limit) const;

  [[nodiscard]] std::error_code write(std::string_view data) const;

  /// Flushes a file's content, or a folder's list of entries, to the disk.
  [[nodiscard]] std::error_code sync() const;

  /// The file's current absolute path, even after a rename. Nothing if the file was deleted.
  [[nodiscard]] std::optional<std::string> path() const;

  /// The offset at which the last read or write ended.
  [[nodiscard]] std::uint64_t position() const;

  /// Writes at `offset`, and ignores a failure. The file must not be open for appending.
  void try_write_at(std::uint64_t offset, std::string_view data) const;

  /// Writes, and ignores a failure.
  void try_write(std::string_view data) const { static_cast<void>(write(data)); }

  /// Sets the file's permission bits exactly, whatever the umask is.
  [[nodiscard]] std::error_code set_permissions(std::filesystem::perms permissions) const;

  /// Opens the entry `name` of this folder. A symbolic link is refused.
  [[nodiscard]] File open_entry(const std::string& name, Mode mode) const;
  void remove_entry(const std::string& name) const;

 private:
  friend struct Native;
  static constexpr std::intptr_t closed = -1;

  std::intptr_t handle_ = closed;
  std::error_code error_;
};

/// The whole content of a small file, such as one in /proc or /sys. Nothing if it can't be read.
std::optional<std::string> read_file(const std::string& path, std::size_t limit = 1_MiB);

/// Writes `data` to a file, which is created or emptied first.
[[nodiscard]] std::error_code write_file(const std::string& path, std::string_view data);

/// Replaces a file atomically: readers see the old content or the new, and a failure leaves the old.
[[nodiscard]] std::error_code replace_file(const std::string& path, std::string_view data);

/// Flushes a file, and its entry in its folder, to the disk.
[[nodiscard]] std::error_code sync_file(const std::string& path);

/// Replaces a file atomically, and flushes it to the disk.
[[nodiscard]] std::error_code store_file(const std::string& path, std::string_view data);

void remove_file(const std::string& path);

/// Makes a named pipe, private to the user.
[[nodiscard]] std::error_code make_fifo(const std::string& path);

enum class Access : std::uint8_t { list, read, write, read_write, execute };

/// Why this process may not use a file or folder for `access`; no error if it may.
std::error_code check_access(const std::string& path, Access access);

/// Whether a write failed for lack of space or quota, or at a limit on file sizes.
bool is_out_of_space(std::error_code error);

}  // namespace gpudibs::platform
