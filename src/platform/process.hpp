#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace gpudibs::platform {

/// Names a process for good, and to observers in other containers.
struct ProcessId {
  int pid = 0;  ///< as it knows itself
  std::uint64_t start_time = 0;
  std::uint64_t pid_namespace = 0;

  bool operator==(const ProcessId&) const = default;
};

/// For a process of our own namespace.
ProcessId identify_process(int pid);

bool process_exists(int pid);

/// The process's pid, if it means the same here.
std::optional<int> local_pid(const ProcessId& process);

/// The process and then its ancestors, without their namespaces. Empty if it can't be seen.
std::vector<ProcessId> lineage(int pid);

bool is_in_lineage(const ProcessId& process, const std::vector<ProcessId>& lineage);

}  // namespace gpudibs::platform
