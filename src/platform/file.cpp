#include "platform/file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "base/strings.hpp"

#include <algorithm>

namespace gpudibs::platform {

Fd::~Fd() {
  if (descriptor_ < 0) return;
  const int error = errno;  // callers report the failure that made them let go
  ::close(descriptor_);
  errno = error;
}

Fd above_standard(Fd file) {
  if (!file || file.get() > STDERR_FILENO) return file;
  return Fd(::fcntl(file.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

Fd adopt(int descriptor) {
  ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return above_standard(Fd(descriptor));
}

std::string error_text(int error) {
  return std::generic_category().message(error);
}

std::optional<std::string> read_all(int descriptor, std::size_t limit) {
  std::string content;
  std::array<char, 8192> buffer;
  while (content.size() <= limit) {
    const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) content.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return content;
}

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  return file ? read_all(file.get(), limit) : std::nullopt;
}

bool write_all(int descriptor, std::string_view data) {
  while (!data.empty()) {
    const ssize_t count = ::write(descriptor, data.data(), data.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) data.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

bool write_file(const std::string& path, std::string_view data) {
  const Fd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  return file && write_all(file.get(), data);
}

bool exists(const std::string& path) {
  return ::access(path.c_str(), F_OK) == 0;
}

bool is_directory(const std::string& path) {
  struct stat info{};
  return ::stat(path.c_str(), &info) == 0 && S_ISDIR(info.st_mode);
}

std::optional<std::string> real_path(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  if (::realpath(path.c_str(), buffer.data()) == nullptr) return std::nullopt;
  return buffer.data();
}

std::string absolute_path(const std::string& path) {
  return path.starts_with('/') ? path : real_path(".").value_or(".") + '/' + path;
}

bool make_directories(const std::string& path) {
  if (is_directory(path)) return true;
  const std::string parent = parent_of(path);
  if (parent != path && !make_directories(parent)) return false;
  return ::mkdir(path.c_str(), 0777) == 0 || (errno == EEXIST && is_directory(path));
}

std::vector<std::string> list_directory(const std::string& path, std::size_t most) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(path.c_str()), ::closedir);
  while (const dirent* entry = folder && names.size() < most ? ::readdir(folder.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string parent_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return slash == 0 ? "/" : std::string(path.substr(0, slash));
}

std::optional<std::string> variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) return std::nullopt;
  return value;
}

std::optional<std::string> setting(const char* name) {
  std::optional<std::string> value = variable(name);
  if (value && value->empty()) return std::nullopt;
  return value;
}

std::string system_path(std::string_view path) {
  return setting("GPUDIBS_SYSROOT").value_or("") + '/' + std::string(path);
}

std::vector<std::string> entries_of(const std::string& folder, std::string_view prefix) {
  std::vector<std::string> paths;
  for (const std::string& name : list_directory(folder)) {
    if (name.starts_with(prefix))
      paths.push_back(text::join({folder, name}, folder.ends_with('/') ? "" : "/"));
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace gpudibs::platform
