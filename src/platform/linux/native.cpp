#include "platform/posix/native.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/strings.hpp"
#include "platform/path.hpp"

namespace gpudibs::platform {

int open_pipe(int* ends) {
  return ::pipe2(ends, O_CLOEXEC);
}

int open_socket_pair(int* ends) {
  return ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
}

void close_descriptors_from(int first) {
  constexpr long close_range_call = 436;  // the system call's number, which older headers lack
  if (::syscall(close_range_call, first, ~0U, 0) == 0) return;
  for (const std::string& path : entries_of("/proc/self/fd")) {  // Linux before 5.9 has no close_range
    const int descriptor = text::to_integer(base_name(path)).value_or(0);
    if (descriptor >= first) ::close(descriptor);
  }
}

void set_process_name(const char* name) {
  ::prctl(PR_SET_NAME, name);
}

char**& environment_block() {
  return environ;
}

bool has_access_list(const std::string& path) {
  return ::getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
}

timespec modification_time(const struct stat& status) {
  return status.st_mtim;
}

std::optional<std::string> File::path() const {
  return info().deleted ? std::nullopt : real_path("/proc/self/fd/" + std::to_string(Native::of(*this)));
}

}  // namespace gpudibs::platform
