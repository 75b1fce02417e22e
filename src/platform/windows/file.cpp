#include "platform/file.hpp"

#include <algorithm>

#include "platform/windows/native.hpp"

namespace gpudibs::platform {
namespace {

namespace fs = std::filesystem;

DWORD chunk_of(std::size_t size) {
  return static_cast<DWORD>(std::min<std::size_t>(size, 1_GiB));
}

OVERLAPPED position_at(std::uint64_t offset) {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return position;
}

/// Opens a file or folder so that, as on POSIX, other processes may still write, rename or delete it.
File open_handle(const std::string& path, DWORD access, DWORD creation, File::Links links) {
  constexpr DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  const DWORD flags =
      FILE_FLAG_BACKUP_SEMANTICS | (links == File::Links::refuse ? FILE_FLAG_OPEN_REPARSE_POINT : 0);
  return Native::adopt(::CreateFileW(wide(path).c_str(), access, sharing, nullptr, creation, flags, nullptr));
}

std::optional<FileInfo> info_of(const std::string& path, File::Links links) {
  const File file = open_handle(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, links);
  return file ? std::optional(file.info()) : std::nullopt;
}

File copy_of_stream(DWORD stream) {
  HANDLE copy = nullptr;
  ::DuplicateHandle(::GetCurrentProcess(), ::GetStdHandle(stream), ::GetCurrentProcess(), &copy, 0, FALSE,
                    DUPLICATE_SAME_ACCESS);
  return Native::adopt(copy);
}

ReadResult read_some(const File& file, std::span<char> buffer, OVERLAPPED* position) {
  DWORD count = 0;
  if (::ReadFile(Native::of(file), buffer.data(), chunk_of(buffer.size()), &count, position) != 0)
    return {count};
  if (::GetLastError() == ERROR_BROKEN_PIPE || ::GetLastError() == ERROR_HANDLE_EOF) return {};
  const std::error_code error = last_error();
  return {.error = file.info().type == fs::file_type::directory
                       ? std::make_error_code(std::errc::is_a_directory)
                       : error};
}

}  // namespace

File Native::adopt(HANDLE handle) {
  File file;
  if (handle == nullptr || handle == INVALID_HANDLE_VALUE) {
    file.error_ = last_error();
  } else {
    file.handle_ = std::bit_cast<std::intptr_t>(handle);
  }
  return file;
}

std::optional<FileInfo> file_info(const std::string& path) {
  return info_of(path, File::Links::follow);
}

std::optional<FileInfo> link_info(const std::string& path) {
  return info_of(path, File::Links::refuse);
}

File File::open(const std::string& path, Mode mode, Links links) {
  switch (mode) {
    case Mode::read_write: return open_handle(path, GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, links);
    case Mode::append: return open_handle(path, GENERIC_READ | FILE_APPEND_DATA, OPEN_ALWAYS, links);
    case Mode::replace: return open_handle(path, GENERIC_WRITE, CREATE_ALWAYS, links);
    case Mode::create: return open_handle(path, GENERIC_READ | FILE_APPEND_DATA, CREATE_NEW, links);
    default: return open_handle(path, GENERIC_READ, OPEN_EXISTING, links);
  }
}

File File::standard_input() {
  return copy_of_stream(STD_INPUT_HANDLE);
}

File File::standard_error() {
  return copy_of_stream(STD_ERROR_HANDLE);
}

File::~File() {
  if (*this) ::CloseHandle(Native::of(*this));
}

// `permissions` and `owned` are left unset: only claims use them, and Windows has no claims.
FileInfo File::info() const {
  if (!*this) return {};
  const DWORD kind = ::GetFileType(Native::of(*this));
  BY_HANDLE_FILE_INFORMATION about{};
  if (kind != FILE_TYPE_DISK || ::GetFileInformationByHandle(Native::of(*this), &about) == 0)
    return {.type = kind == FILE_TYPE_PIPE ? fs::file_type::fifo : fs::file_type::unknown};
  const bool is_folder = (about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return {.type = is_folder ? fs::file_type::directory : fs::file_type::regular,
          .permissions = fs::perms::unknown,
          .size = join_halves(about.nFileSizeHigh, about.nFileSizeLow),
          .identity = {about.dwVolumeSerialNumber, join_halves(about.nFileIndexHigh, about.nFileIndexLow)},
          .modified = std::chrono::floor<std::chrono::seconds>(to_time(ticks_of(about.ftLastWriteTime)))};
}

ReadResult File::read(std::span<char> buffer) const {
  return read_some(*this, buffer, nullptr);
}

ReadResult File::read_at(std::uint64_t offset, std::span<char> buffer) const {
  std::size_t done = 0;
  while (done < buffer.size()) {
    OVERLAPPED from = position_at(offset + done);
    const ReadResult result = read_some(*this, buffer.subspan(done), &from);
    if (result.error) return result;
    if (result.count == 0) break;
    done += result.count;
  }
  return {done};
}

std::error_code File::write(std::string_view data) const {
  return write_all(Native::of(*this), data);
}

std::error_code write_all(HANDLE handle, std::string_view data) {
  for (DWORD count = 0; !data.empty(); data.remove_prefix(count)) {
    if (::WriteFile(handle, data.data(), chunk_of(data.size()), &count, nullptr) == 0) return last_error();
  }
  return {};
}

void remove_file(const std::string& path) {
  ::DeleteFileW(wide(path).c_str());
}

std::error_code check_access(const std::string& path, Access access) {
  const bool writes = access == Access::write || access == Access::read_write;
  return File::open(path, writes ? File::Mode::read_write : File::Mode::read).error();
}

bool is_out_of_space(std::error_code error) {
  return error == std::errc::no_space_on_device;
}

}  // namespace gpudibs::platform
