#include "gpudibs/pressure.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "base/format.hpp"
#include "model/machine.hpp"
#include "platform/per_process.hpp"
#include "probe/probe.hpp"

namespace gpudibs {
namespace {

/// Remembers which device each ordinal was, so that the next `memory_pressure` reads only that device.
class KnownDevices {
 public:
  std::shared_ptr<const Device> find(const std::string& signature, int ordinal) {
    const std::scoped_lock lock(mutex_);
    const auto found = devices_.find(ordinal);
    return signature == signature_ && found != devices_.end() ? found->second : nullptr;
  }

  void keep(const std::string& signature, int ordinal, const Device& device) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(signature_, signature) != signature) devices_.clear();
    devices_[ordinal] = std::make_shared<const Device>(device);
  }

 private:
  std::mutex mutex_;
  std::string signature_;
  std::map<int, std::shared_ptr<const Device>> devices_;
};

std::optional<MemoryInfo> info_of(const Memory& memory) {
  if (!memory.free || !memory.total) return std::nullopt;
  return MemoryInfo{*memory.free, *memory.total};
}

MemoryPressureSnapshot snapshot_of(int ordinal, const Device& device, MemoryInfo memory) {
  const Hardware& hardware = device.hardware;
  const std::optional<Capability> capability = device.compute_capability;
  return {ordinal,
          memory,
          {.name = device.name.value_or("unknown"),
           .major = capability ? std::optional(capability->major) : std::nullopt,
           .minor = capability ? std::optional(capability->minor) : std::nullopt,
           .total_memory = memory.total_bytes,
           .multiprocessors = hardware.multiprocessors,
           .clock_mhz = hardware.clock,
           .memory_clock_mhz = hardware.memory_clock,
           .bus_width_bits = hardware.bus_width,
           .integrated = hardware.integrated || device.memory.unified,
           .uuid = device.uuid,
           .pci_bus_id = device.pci_bus_id}};
}

}  // namespace

MemoryPressureSnapshot memory_pressure(int ordinal, const Options& options) {
  auto& known = platform::per_process<KnownDevices>();
  const std::string signature = numbering_signature(options);
  if (const std::shared_ptr<const Device> device = known.find(signature, ordinal)) {
    if (const auto memory = info_of(reread_memory(*device, options).value_or(Memory())))
      return snapshot_of(ordinal, *device, *memory);
  }

  const Machine machine = read_machine({.ordinals = true, .capability = true, .details = true}, options);
  const Device* device = at_ordinal(by_ordinal(machine), ordinal);
  if (device == nullptr)
    throw NoDeviceError(
        text::format("there is no GPU with ordinal {}: {}", ordinal, why_no_ordinal(machine)));
  const std::optional<MemoryInfo> memory = info_of(device->memory);
  if (!memory || !device->problems.empty()) {
    throw NoDeviceError(
        text::format("the memory of {} is unknown: {}", title(*device),
                     device->problems.empty() ? "it is not reported" : device->problems.front()));
  }
  if (machine.origin == Origin::live) known.keep(signature, ordinal, *device);
  return snapshot_of(ordinal, *device, *memory);
}

PressureReport pressure(std::optional<double> below, const Options& options) {
  // With a threshold above 0, a GPU whose memory is unknown counts as short of memory. This call also throws
  // if `below` is out of range.
  const bool unknown_fails = below && MemoryInfo().is_below_free_ratio(*below);
  const Machine machine =
      read_machine({.ordinals = true, .capability = true, .processes = true, .details = true}, options);
  PressureReport report{.time = std::chrono::system_clock::now(), .warnings = machine.warnings};
  for (const Device* device : visible_candidates(machine)) {
    GpuPressure gpu{*device, device->problems.empty() ? info_of(device->memory) : std::nullopt,
                    unknown_fails};
    std::ranges::stable_sort(gpu.device.processes, std::greater(), [](const Process& process) {
      return std::pair(process.memory, process.kind == ProcessKind::compute);
    });
    if (gpu.memory) gpu.under_pressure = below && gpu.memory->is_below_free_ratio(*below);
    report.gpus.push_back(std::move(gpu));
  }
  if (report.gpus.empty()) throw NoDeviceError("no GPU found: " + why_none_visible(machine));
  return report;
}

}  // namespace gpudibs
