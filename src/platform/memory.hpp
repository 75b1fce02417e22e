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

}  // namespace gpudibs::platform
