#include "probe/saved/saved.hpp"

#include "base/format.hpp"
#include "model/machine.hpp"

namespace gpudibs {
namespace {

Process job(int pid, const char* user, const char* name, Bytes mebibytes) {
  return {.pid = pid, .memory = mebibytes * 1_MiB, .name = name, .user = user};
}

void add_gpu(Machine& machine, unsigned bus, double utilization, double power, double temperature,
             std::vector<Process> processes) {
  constexpr Bytes total = 81559_MiB;
  constexpr Bytes reserved = 479_MiB;
  const Bytes used = memory_of(processes);
  const int index = static_cast<int>(machine.devices.size());
  machine.devices.push_back({
      .index = index,
      .uuid = text::format("GPU-{:08x}-de30-4000-8000-{:012}", bus * 0x9E3779B1U, index),
      .name = "NVIDIA H100 80GB HBM3",
      .pci_bus_id = text::format("00000000:{:02X}:00.0", bus),
      .compute_capability = Capability{9, 0},
      .memory = {.total = total, .free = total - reserved - used, .used = used, .reserved = reserved},
      .utilization = utilization,
      .power = power,
      .power_limit = 700,
      .temperature = temperature,
      .compute_mode = ComputeMode::shared,
      .display = false,
      .processes = std::move(processes),
  });
}

}  // namespace

Machine example_machine() {
  Machine machine{.origin = Origin::demo, .driver = {.version = "580.65.06", .cuda = "13.0"}};
  add_gpu(machine, 0x18, 98, 652.4, 71, {job(41207, "vision", "torchrun", 71840)});
  add_gpu(machine, 0x2A, 97, 641.9, 74, {job(41208, "vision", "torchrun", 71612)});
  add_gpu(machine, 0x3A, 0, 118.3, 38, {job(9315, "speech", "jupyter", 12406)});
  add_gpu(machine, 0x5D, 0, 70.9, 29, {});
  add_gpu(machine, 0x9A, 63, 411.0, 58,
          {job(52770, "serving", "vllm", 40212), job(60344, "speech", "python", 6120)});
  add_gpu(machine, 0xAB, 0, 72.6, 31, {});
  add_gpu(machine, 0xBA, 34, 236.5, 47, {job(61581, "robotics", "python", 23950)});
  add_gpu(machine, 0xDB, 0, 69.8, 27, {});
  for (Device& gpu : machine.devices) {
    for (int peer = 0; peer < 8; ++peer) {
      const PciePath path = peer / 4 == gpu.index / 4 ? PciePath::numa_node : PciePath::system;
      if (peer != gpu.index)
        gpu.links.push_back({.peer = peer, .nvlinks = 18, .nvswitch = true, .pcie = path});
    }
  }
  return machine;
}

}  // namespace gpudibs
