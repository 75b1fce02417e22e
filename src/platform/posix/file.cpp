#include "platform/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "platform/posix/native.hpp"

namespace gpudibs::platform {
namespace {

namespace fs = std::filesystem;

fs::file_type type_of(mode_t mode) {
  if (S_ISREG(mode)) return fs::file_type::regular;
  if (S_ISDIR(mode)) return fs::file_type::directory;
  if (S_ISLNK(mode)) return fs::file_type::symlink;
  return S_ISFIFO(mode) ? fs::file_type::fifo : fs::file_type::unknown;
}

Time modified_at(const struct stat& status) {
  const timespec time = modification_time(status);
  return std::chrono::system_clock::from_time_t(time.tv_sec) +
         std::chrono::duration_cast<Time::duration>(std::chrono::nanoseconds(time.tv_nsec));
}

FileInfo to_info(const struct stat& status) {
  return {.type = type_of(status.st_mode),
          .permissions = static_cast<fs::perms>(status.st_mode) & fs::perms::mask,
          .size = static_cast<std::uint64_t>(status.st_size),
          .identity = {static_cast<std::uint64_t>(status.st_dev), status.st_ino},
          .owned = status.st_uid == ::geteuid(),
          .deleted = status.st_nlink == 0,
          .modified = modified_at(status)};
}

int flags_for(File::Mode mode) {
  switch (mode) {
    case File::Mode::read: return O_RDONLY | O_NONBLOCK;
    case File::Mode::read_write: return O_RDWR | O_NONBLOCK;
    case File::Mode::append: return O_RDWR | O_APPEND | O_CREAT;
    case File::Mode::replace: return O_WRONLY | O_CREAT | O_TRUNC;
    case File::Mode::create: return O_RDWR | O_APPEND | O_CREAT | O_EXCL;
    case File::Mode::directory: break;
  }
  return O_RDONLY | O_DIRECTORY;
}

File open_at(int folder, const std::string& path, File::Mode mode, File::Links links) {
  // NOLINTNEXTLINE(bugprone-signed-bitwise): POSIX's flags are ints
  const int flags = flags_for(mode) | O_CLOEXEC | O_NOCTTY | (links == File::Links::refuse ? O_NOFOLLOW : 0);
  return Native::adopt(::openat(folder, path.c_str(), flags, mode == File::Mode::create ? 0600 : 0666));
}

}  // namespace

File Native::adopt(int descriptor) {
  File file;
  if (descriptor < 0) {
    file.error_ = to_error(errno);
    return file;
  }
  file.handle_ = descriptor;
  if (descriptor > STDERR_FILENO) return file;
  // The host program has closed a standard stream. Move our file off that number, or output would land in it.
  return adopt(::fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

std::optional<FileInfo> file_info(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? std::optional(to_info(status)) : std::nullopt;
}

std::optional<FileInfo> link_info(const std::string& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0 ? std::optional(to_info(status)) : std::nullopt;
}

File File::open(const std::string& path, Mode mode, Links links) {
  return open_at(AT_FDCWD, path, mode, links);
}

File File::standard_input() {
  return Native::adopt(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
}

File File::standard_error() {
  return Native::adopt(::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0));
}

File::~File() {
  if (*this) ::close(Native::of(*this));
}

FileInfo File::info() const {
  struct stat status{};
  return ::fstat(Native::of(*this), &status) == 0 ? to_info(status) : FileInfo();
}

ReadResult File::read(std::span<char> buffer) const {
  while (true) {
    const ssize_t count = ::read(Native::of(*this), buffer.data(), buffer.size());
    if (count >= 0) return {static_cast<std::size_t>(count)};
    if (errno != EINTR) return {.error = to_error(errno)};
  }
}

ReadResult File::read_at(std::uint64_t offset, std::span<char> buffer) const {
  std::size_t done = 0;
  while (done < buffer.size()) {
    const ssize_t count =
        ::pread(Native::of(*this), &buffer[done], buffer.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return {.error = to_error(errno)};
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return {done};
}

std::error_code File::write(std::string_view data) const {
  while (!data.empty()) {
    const ssize_t count = ::write(Native::of(*this), data.data(), data.size());
    if (count < 0 && errno != EINTR) return to_error(errno);
    if (count > 0) data.remove_prefix(static_cast<std::size_t>(count));
  }
  return {};
}

std::error_code File::set_permissions(fs::perms permissions) const {
  return error_of(::fchmod(Native::of(*this), static_cast<mode_t>(permissions)));
}

std::error_code File::sync() const {
  return error_of(::fsync(Native::of(*this)));
}

std::uint64_t File::position() const {
  return static_cast<std::uint64_t>(std::max<off_t>(::lseek(Native::of(*this), 0, SEEK_CUR), 0));
}

void File::try_write_at(std::uint64_t offset, std::string_view data) const {
  std::ignore = ::pwrite(Native::of(*this), data.data(), data.size(), static_cast<off_t>(offset));
}

File File::open_entry(const std::string& name, Mode mode) const {
  return open_at(Native::of(*this), name, mode, Links::refuse);
}

void File::remove_entry(const std::string& name) const {
  ::unlinkat(Native::of(*this), name.c_str(), 0);
}

void remove_file(const std::string& path) {
  ::unlink(path.c_str());
}

std::error_code make_fifo(const std::string& path) {
  return error_of(::mkfifo(path.c_str(), 0600));
}

std::error_code check_access(const std::string& path, Access access) {
  constexpr std::array modes{R_OK | X_OK, R_OK, W_OK, R_OK | W_OK, X_OK};
  return error_of(::access(path.c_str(), modes.at(static_cast<std::size_t>(access))));
}

bool is_out_of_space(std::error_code error) {
  return error == to_error(ENOSPC) || error == to_error(EDQUOT) || error == to_error(EFBIG);
}

}  // namespace gpudibs::platform
