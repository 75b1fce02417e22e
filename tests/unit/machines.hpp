#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "gpudibs/decision.hpp"
#include "gpudibs/machine.hpp"

namespace gpudibs {

/// An 80 GiB GPU with so much in use.
inline Device gpu(int index, Bytes used = 0) {
  return {.index = index,
          .uuid = "GPU-" + std::to_string(1000 + index),
          .name = "NVIDIA H100",
          .memory = {.total = 80_GiB, .free = 80_GiB - used, .used = used, .reserved = 0},
          .visibility = {.ordinal = index, .number = index, .bus_number = index}};
}

inline Machine machine_using(std::initializer_list<Bytes> used) {
  Machine machine;
  for (const Bytes amount : used)
    machine.devices.push_back(gpu(static_cast<int>(machine.devices.size()), amount));
  return machine;
}

inline std::vector<int> picked(const Decision& decision) {
  std::vector<int> indices;
  indices.reserve(decision.picked.size());
  for (const Picked& one : decision.picked) indices.push_back(one.device.index);
  return indices;
}

}  // namespace gpudibs
