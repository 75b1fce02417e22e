#include "platform/process.hpp"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/unicode.hpp"
#include "platform/fork_guard.hpp"

namespace gpudibs::platform {

void exit_at_once(int status) {
  ::_exit(status);
}

int own_pid() {
  return ::getpid();
}

unsigned own_uid() {
  return ::getuid();
}

unsigned effective_uid() {
  return ::geteuid();
}

std::string user_name(unsigned uid) {
  const ForkGuard guard;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> storage{};
  ::getpwuid_r(uid, &entry, storage.data(), storage.size(), &found);
  return found != nullptr ? text::printable(entry.pw_name) : std::to_string(uid);
}

bool process_exists(int pid) {
  return ::kill(pid, 0) == 0 || errno != ESRCH;
}

}  // namespace gpudibs::platform
