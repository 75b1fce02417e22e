#include "platform/process.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "platform/per_process.hpp"
#include "platform/system.hpp"

namespace gpudibs::platform {
namespace {

struct OwnNamespace {
  std::uint64_t id = pid_namespace();
};

}  // namespace

ProcessId identify_process(int pid) {
  return {pid, process_info(pid).value_or(ProcessInfo()).start_time, per_process<OwnNamespace>().id};
}

bool process_exists(int pid) {
  return ::kill(pid, 0) == 0 || errno != ESRCH;
}

std::optional<int> local_pid(const ProcessId& process) {
  if (process.pid_namespace == 0 || process.pid_namespace != per_process<OwnNamespace>().id)
    return std::nullopt;
  return process.pid;
}

std::vector<ProcessId> lineage(int pid) {
  constexpr std::size_t deepest = 256;
  std::vector<ProcessId> line;
  while (pid > 0 && line.size() < deepest) {
    const std::optional<ProcessInfo> info = process_info(pid);
    if (!info) break;
    line.push_back({.pid = innermost_pid(pid), .start_time = info->start_time});
    pid = info->parent;
  }
  return line;
}

bool is_in_lineage(const ProcessId& process, const std::vector<ProcessId>& lineage) {
  return std::ranges::count(lineage, ProcessId{.pid = process.pid, .start_time = process.start_time}) > 0;
}

}  // namespace gpudibs::platform
