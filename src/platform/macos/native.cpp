#include "platform/posix/native.hpp"

#include <crt_externs.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "base/strings.hpp"
#include "platform/path.hpp"

namespace gpudibs::platform {
namespace {

int close_on_exec(int result, const int* ends) {
  for (int end = 0; result == 0 && end < 2; ++end) ::fcntl(ends[end], F_SETFD, FD_CLOEXEC);
  return result;
}

}  // namespace

int open_pipe(int* ends) {
  return close_on_exec(::pipe(ends), ends);
}

int open_socket_pair(int* ends) {
  return close_on_exec(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends), ends);
}

void close_descriptors_from(int first) {
  for (const std::string& path : entries_of("/dev/fd")) {
    const int descriptor = text::to_integer(base_name(path)).value_or(0);
    if (descriptor >= first) ::close(descriptor);
  }
}

void set_process_name(const char* /*name*/) {}  // macOS has no public call to rename a process

char**& environment_block() {
  return *_NSGetEnviron();
}

bool has_access_list(const std::string& /*path*/) {
  return false;  // macOS keeps its ACLs apart from the permission bits
}

timespec modification_time(const struct stat& status) {
  return status.st_mtimespec;
}

std::optional<std::string> File::path() const {
  std::array<char, PATH_MAX> name{};
  return ::fcntl(Native::of(*this), F_GETPATH, name.data()) == 0 ? real_path(name.data()) : std::nullopt;
}

}  // namespace gpudibs::platform
