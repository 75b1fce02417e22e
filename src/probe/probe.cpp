#include "probe/probe.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "gpudibs/errors.hpp"
#include "model/machine.hpp"
#include "platform/file.hpp"
#include "platform/input.hpp"
#include "platform/system.hpp"
#include "platform/user.hpp"
#include "probe/demo.hpp"
#include "probe/visibility.hpp"
#include "vendors/amd/amd.hpp"
#include "vendors/apple/apple.hpp"
#include "vendors/nvidia/nvidia.hpp"
#include "vendors/unified.hpp"

namespace gpudibs {
namespace {

constexpr std::size_t saved_machine_limit = 64_MiB;

Machine read_saved(const std::string& path, const Options& options) {
  if (path == demo_machine) return example_machine();
  const std::string content = platform::read_input(path, saved_machine_limit, "a saved machine", options);
  try {
    return parse_machine(content);
  } catch (const InputError& error) {
    throw InputError(platform::input_name(path) + ": " + error.what());
  } catch (const DriverError& error) {
    throw DriverError(platform::input_name(path) + " is a saved driver error: " + error.what());
  }
}

void name_processes(Device& device) {
  for (Process& process : device.processes) {
    if (!process.pid || !platform::is_local_gpu_process(*process.pid)) continue;
    if (const auto info = platform::process_info(*process.pid)) process.name = info->name;
    if (const auto owner = platform::process_owner(*process.pid)) process.user = platform::user_name(*owner);
  }
}

/// Jobs must not slip to a CPU's graphics because NVIDIA's driver is broken or missing. But an AMD server may
/// well have NVIDIA's libraries lying about.
void judge_missing_nvidia(Machine& machine, const std::optional<std::string>& fault, const Needs& needs) {
  const auto usable = [&](bool integrated) {
    return std::ranges::any_of(machine.devices, [&](const Device& gpu) {
      return gpu.accessible && gpu.hardware.integrated == integrated;
    });
  };
  if (fault && needs.nvidia && (!usable(false) || has_nvidia_on_the_bus())) throw DriverError(*fault);
  if (fault) machine.warnings.push_back(*fault);
  if (needs.nvidia && usable(true) && !usable(false) && has_nvidia_on_the_bus()) {
    throw DriverError(
        "an NVIDIA GPU is on the PCI bus, but has no working driver. Install one, or use the integrated GPU "
        "with --vendor amd");
  }
}

Machine read_vendors(const Needs& needs, platform::Deadline& deadline) {
  Machine machine;
  std::optional<std::string> fault;
  try {
    machine = read_nvidia(needs, deadline);
  } catch (const DriverError& error) {
    fault = error.what();
  }
  const bool has_nvidia = !machine.devices.empty();
  platform::Deadline afresh = deadline.restarted();
  for (Device& gpu : read_amd(has_nvidia ? machine.devices.back().index + 1 : 0, needs, afresh))
    machine.devices.push_back(std::move(gpu));
  if (!has_nvidia) judge_missing_nvidia(machine, fault, needs);
  if (machine.devices.empty()) {
    if (std::optional<Device> gpu = read_apple(afresh)) machine.devices.push_back(std::move(*gpu));
  }
  if (!machine.devices.empty()) machine.absent.reset();
  return machine;
}

Machine read_live(const Needs& needs, platform::Deadline& deadline) {
  Machine machine = read_vendors(needs, deadline);
  for (Device* device : candidates(machine)) {
    if (device->memory.unified && !device->memory.total) device->memory = host_memory();
    if (needs.details) name_processes(*device);
  }
  return machine;
}

}  // namespace

std::optional<Memory> reread_memory(const Device& device, const Options& options) {
  if (device.vendor != Vendor::nvidia) return std::nullopt;
  platform::Deadline deadline(driver_timeout(), options);
  const std::optional<Device> gpu = reread_nvml(device.index, deadline);
  if (!gpu || !gpu->problems.empty()) return std::nullopt;
  if (gpu->memory.unified) return host_memory();
  if (!device.slice && !gpu->mig) return gpu->memory;
  const auto slice = std::ranges::find(gpu->slices, device.uuid, &Device::uuid);
  return slice == gpu->slices.end() ? std::nullopt : std::optional(slice->memory);
}

std::string numbering_signature(const Options& options) {
  std::string signature = saved_source(options).value_or("");
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "ROCR_VISIBLE_DEVICES",
                           "HIP_VISIBLE_DEVICES", "GPUDIBS_SYSROOT"}) {
    signature += '\n' + platform::variable(name).value_or("\t");
  }
  return signature;
}

std::optional<std::string> saved_source(const Options& options) {
  return options.from ? options.from : platform::setting("GPUDIBS_FROM");
}

Seconds driver_timeout() {
  const std::optional<std::string> setting = platform::setting("GPUDIBS_DRIVER_TIMEOUT");
  if (!setting) return Seconds(30);
  try {
    const Seconds timeout = parse_duration(*setting);
    if (timeout.count() == 0) throw InputError("it must be above 0");
    return timeout;
  } catch (const InputError& error) {
    throw InputError(text::format("GPUDIBS_DRIVER_TIMEOUT: {}", error.what()));
  }
}

Machine read_machine(const Needs& needs, const Options& options) {
  platform::Deadline deadline(driver_timeout(), options);
  const std::optional<std::string> saved = saved_source(options);
  Machine machine = saved ? read_saved(*saved, options) : read_live(needs, deadline);
  apply_masks(machine, needs, deadline);
  return machine;
}

}  // namespace gpudibs
