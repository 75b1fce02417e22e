#include "platform/process.hpp"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/unicode.hpp"
#include "platform/fork_guard.hpp"

namespace gpudibs::platform {
namespace {

std::optional<std::string> user_field(unsigned uid, char* passwd::* field) {
  const ForkGuard guard;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> storage{};
  ::getpwuid_r(uid, &entry, storage.data(), storage.size(), &found);
  return found != nullptr ? std::optional<std::string>(entry.*field) : std::nullopt;
}

}  // namespace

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

std::optional<int> session_of(int pid) {
  const int session = ::getsid(pid);
  return session > 0 ? std::optional(session) : std::nullopt;
}

std::string user_name(unsigned uid) {
  const std::optional<std::string> name = user_field(uid, &passwd::pw_name);
  return name ? text::printable(*name) : std::to_string(uid);
}

std::optional<std::string> home_of(unsigned uid) {
  return user_field(uid, &passwd::pw_dir);
}

bool process_exists(int pid) {
  return ::kill(pid, 0) == 0 || errno != ESRCH;
}

}  // namespace gpudibs::platform
