#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gpudibs {

/// Identifies a process even after its pid is reused, and to observers in other containers.
struct ProcessId {
  int pid = 0;  ///< the pid as seen in the process's own PID namespace
  std::uint64_t start_time = 0;
  std::uint64_t pid_namespace = 0;  ///< identifies the process's PID namespace; 0 if unknown

  bool operator==(const ProcessId&) const = default;
};

/// A process, its parent, and so on upwards. Their `pid_namespace` is left at 0.
using Ancestry = std::vector<ProcessId>;

inline bool contains(const Ancestry& ancestry, const ProcessId& process) {
  return std::ranges::count(ancestry, ProcessId{.pid = process.pid, .start_time = process.start_time}) > 0;
}

}  // namespace gpudibs
