#include "platform/process.hpp"

#include <algorithm>

#include "platform/path.hpp"

namespace gpudibs::platform {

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
  for (bool in_container = true; pid > 0 && ancestry.size() < deepest;) {
    const std::optional<ProcessInfo> info = process_info(pid);
    if (!info) break;
    // The ancestors of a process that is in no container are in none either.
    const std::optional<int> inner = in_container ? pid_in_container(pid) : std::nullopt;
    in_container = inner.has_value();
    ancestry.push_back({.pid = inner.value_or(pid), .start_time = info->start_time});
    pid = info->parent;
  }
  return ancestry;
}

bool has_open_file(const std::string& prefix) {
  return std::ranges::any_of(entries_of("/proc/self/fd"), [&](const std::string& link) {
    return resolved_path(link).starts_with(prefix);
  });
}

}  // namespace gpudibs::platform
