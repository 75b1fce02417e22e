#pragma once

#include <optional>

#include "gpudibs/units.hpp"

// The host's memory.
namespace gpudibs::platform {

struct SystemMemory {
  std::optional<Bytes> total{};
  std::optional<Bytes> available{};   ///< free, or holding what gives way to a job
  std::optional<Bytes> file_cache{};  ///< without tmpfs, which does not give way
};

SystemMemory system_memory();

/// Of one NUMA node.
SystemMemory node_memory(unsigned node);

/// For a helper that is about to sleep: gives back what the allocator has kept of freed memory.
void release_freed_memory();

/// How many processes the kernel has killed for lack of memory: in this process's cgroup where that is
/// counted, and otherwise on the whole machine.
std::optional<std::uint64_t> out_of_memory_kills();

}  // namespace gpudibs::platform
