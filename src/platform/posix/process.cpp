#include "platform/process.hpp"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/unicode.hpp"
#include "platform/fork_guard.hpp"

namespace gpudibs::platform {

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

bool is_running(const ProcessId& process) {
  const std::optional<ProcessInfo> info = local_pid(process) ? process_info(process.pid) : std::nullopt;
  return info && !info->ended && info->start_time == process.start_time;
}

ProcessId identify_process(int pid) {
  return {pid, process_info(pid).value_or(ProcessInfo()).start_time, pid_namespace()};
}

std::optional<int> local_pid(const ProcessId& process) {
  if (process.pid_namespace == 0 || process.pid_namespace != pid_namespace()) return std::nullopt;
  return process.pid;
}

Ancestry ancestry_of(int pid) {
  constexpr std::size_t deepest = 256;
  Ancestry ancestry;
  while (pid > 0 && ancestry.size() < deepest) {
    const std::optional<ProcessInfo> info = process_info(pid);
    if (!info) break;
    ancestry.push_back({.pid = innermost_pid(pid), .start_time = info->start_time});
    pid = info->parent;
  }
  return ancestry;
}

}  // namespace gpudibs::platform
