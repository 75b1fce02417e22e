#pragma once

#include <optional>

#include "gpudibs/units.hpp"

namespace gpudibs::platform {

struct SystemMemory {
  std::optional<Bytes> total{};
  std::optional<Bytes> available{};   ///< free memory, and caches that the kernel can reclaim
  std::optional<Bytes> file_cache{};  ///< cached files, without tmpfs, which can't be reclaimed
};

SystemMemory system_memory();

/// The memory that this process could still use: what the system has available, or what is left under the
/// limit of its cgroup, as in a container or a Slurm job.
std::optional<Bytes> spare_memory();

/// The memory of one NUMA node.
SystemMemory node_memory(unsigned node);

/// Returns the allocator's freed memory to the system. A helper process calls this before a long sleep.
void release_freed_memory();

/// How many processes the kernel's OOM killer has ended: in this process's cgroup if that is counted, and
/// otherwise on the whole machine.
std::optional<std::uint64_t> out_of_memory_kills();

}  // namespace gpudibs::platform
