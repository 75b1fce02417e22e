#include "gpudibs/pressure.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/format.hpp"
#include "claims/store/machine_state.hpp"
#include "claims/store/this_process.hpp"
#include "model/device_name.hpp"
#include "model/machine.hpp"
#include "platform/memo.hpp"
#include "platform/process.hpp"
#include "probe/probe.hpp"
#include "select/usage.hpp"
#include "vendors/host_memory.hpp"

namespace gpudibs {
namespace {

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

const Device& gpu_named(const DevicePolicy& name, const Machine& machine) {
  const int ordinal = name.idx.value_or(0);
  const Device* gpu = at_ordinal(numbered_for(name, machine), ordinal);
  if (gpu != nullptr) return *gpu;
  throw NoDeviceError(text::format("there is no {}GPU with ordinal {}: {}", name.xpu ? "Intel " : "", ordinal,
                                   why_no_ordinal(machine)));
}

MemoryPressureSnapshot gpu_pressure(const DevicePolicy& name, const Options& options) {
  // Remembers which device each name was, so that later calls read only that device's memory.
  auto& known = platform::Memo<std::shared_ptr<const Device>>::instance();
  const int ordinal = name.idx.value_or(0);
  const std::string signature = numbering_signature(options);
  const std::string key = text::format("{} {}", name.xpu, ordinal);
  if (const auto device = known.find(signature, key)) {
    if (const auto memory = info_of(reread_memory(**device, options).value_or(Memory())))
      return snapshot_of(ordinal, **device, *memory);
  }

  const Machine machine = read_machine({.ordinals = true, .capability = true, .details = true}, options);
  const Device& device = gpu_named(name, machine);
  const std::optional<MemoryInfo> memory = info_of(device.memory);
  if (!memory || !device.problems.empty()) {
    throw NoDeviceError(
        text::format("the memory of {} is unknown: {}", title(device),
                     device.problems.empty() ? "it is not reported" : device.problems.front()));
  }
  if (machine.origin == Origin::live) known.keep(signature, key, std::make_shared<const Device>(device));
  return snapshot_of(ordinal, device, *memory);
}

/// A process that is not listed uses nothing, unless it may be there under the host's pid, or left out.
std::optional<Bytes> used_by_self(const Device& gpu) {
  const int self = platform::own_pid();
  const auto own = std::ranges::find(gpu.processes, self, &Process::pid);
  if (own != gpu.processes.end() && platform::is_local_gpu_process(self)) return own->memory;
  const auto is_another = [](const Process& process) {
    return process.pid && platform::is_local_gpu_process(*process.pid);
  };
  const bool all_are_known = gpu.memory.used && !gpu.memory.unified && !has_unlisted_process(gpu) &&
                             std::ranges::all_of(gpu.processes, is_another);
  return all_are_known ? std::optional<Bytes>(0) : std::nullopt;
}

/// The shares of a GPU that this process has claimed itself, or else the share of the job that it runs in.
std::vector<const claims::Share*> own_shares(const Device& gpu, const claims::Records& claims) {
  const claims::Requester self = claims::own_requester(claims::Purpose::pick);
  std::vector<const claims::Share*> own;
  std::vector<const claims::Share*> of_job;
  for (const claims::Record& claim : claims) {
    const claims::Share* share = claim.share_of(key_of(gpu));
    if (share == nullptr || !share->memory) continue;
    if (claim.id == self.parent) {
      of_job.push_back(share);
    } else if (claims::is_of_process(claim, self)) {
      own.push_back(share);
    }
  }
  return own.empty() ? of_job : own;
}

}  // namespace

MemoryPressureSnapshot memory_pressure(int ordinal, const Options& options) {
  return gpu_pressure({.idx = ordinal}, options);
}

MemoryPressureSnapshot memory_pressure(std::string_view device, const Options& options) {
  const DevicePolicy name = parse_device_policy(device);
  if (name.gpu) return gpu_pressure(name, options);
  const std::optional<MemoryInfo> memory = info_of(host_memory());
  if (!memory) throw NoDeviceError("the host's memory is unknown");
  return {-1, *memory, {.name = "CPU", .total_memory = memory->total_bytes}};
}

OwnMemory own_memory(std::string_view device, const Options& options) {
  const DevicePolicy name = parse_device_policy(device);
  if (!name.gpu) return {};
  const MachineState state = read_machine_state({.ordinals = true, .processes = true}, options);
  const Device& gpu = gpu_named(name, state.probed.machine);
  OwnMemory memory;
  if (state.probed.machine.origin == Origin::live && gpu.problems.empty())
    memory.used_bytes = used_by_self(gpu);
  const std::vector<const claims::Share*> shares = own_shares(gpu, state.claims);
  if (shares.empty()) return memory;
  Bytes size = 0;
  for (const claims::Share* share : shares) size += share->memory.value_or(0);
  memory.share_bytes = size;
  if (!shares.front()->pids) return memory;
  std::vector<Process> inside = gpu.processes;
  std::erase_if(inside, [&](const Process& process) { return !shares.front()->has_process(process); });
  memory.left_bytes = minus(size, memory_of(inside));
  return memory;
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
