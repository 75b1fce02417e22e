#include "probe/probe.hpp"

#include <algorithm>
#include <tuple>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"
#include "model/machine.hpp"
#include "platform/environment.hpp"
#include "platform/process.hpp"
#include "probe/grants.hpp"
#include "probe/saved/saved.hpp"
#include "probe/site.hpp"
#include "vendors/backend.hpp"
#include "vendors/host_memory.hpp"

namespace gpudibs {
namespace {

/// A vendor whose backend found no device, and its driver's error if there was one.
struct MissingVendor {
  const Backend* backend;
  std::optional<DriverError> error{};
};

void name_processes(Device& device) {
  for (Process& process : device.processes) {
    if (!process.pid || !platform::is_local_gpu_process(*process.pid)) continue;
    if (const auto info = platform::process_info(*process.pid)) process.name = info->name;
    if (const auto owner = platform::process_owner(*process.pid)) process.user = platform::user_name(*owner);
  }
}

/// Throws DriverError if a vendor's driver is broken or missing and its GPUs may be wanted, so that jobs
/// never silently run on integrated graphics instead. It only warns of a broken driver if that vendor has no
/// card installed and another vendor's GPUs work.
void judge_missing(ProbeResult& result, const MissingVendor& missing, const Needs& needs) {
  const auto has_gpu = [&](bool integrated) {
    return std::ranges::any_of(result.machine.devices, [&](const Device& gpu) {
      return gpu.accessible && gpu.hardware.integrated == integrated;
    });
  };
  const auto& [backend, error] = missing;
  const bool wanted = needs.vendor.value_or(backend->vendor) == backend->vendor;
  if (error && wanted && (!has_gpu(false) || backend->is_on_the_bus())) throw DriverError(*error);
  if (error) result.warn(Warning::Area::driver, problem_of(*error));
  if (wanted && has_gpu(true) && !has_gpu(false) && backend->is_on_the_bus()) {
    throw DriverError(text::format("an {} GPU is on the PCI bus, but has no working driver",
                                   text::upper(to_string(backend->vendor))),
                      text::format("Install one, or use the integrated GPU with --vendor {}",
                                   to_string(result.machine.devices.front().vendor)));
  }
}

ProbeResult read_live(const Needs& needs, const platform::Deadline& deadline) {
  ProbeResult result;
  std::vector<MissingVendor> missing;
  for (const Backend* backend : backends()) {
    try {
      backend->read_devices(result, needs, deadline.restarted());
      if (!has_devices_of(result.machine, backend->vendor)) missing.push_back({backend});
    } catch (const DriverError& error) {
      missing.push_back({backend, error});
    }
  }
  for (const MissingVendor& vendor : missing) judge_missing(result, vendor, needs);
  if (!result.machine.devices.empty()) result.machine.absent.reset();
  for (Device* device : candidates(result.machine)) {
    if (device->memory.unified && !device->memory.total) device->memory = host_memory();
    if (needs.details) name_processes(*device);
  }
  return result;
}

/// Gives each MIG slice its GPU's identity, faults, heat and power. Memory and load stay the slice's own.
void copy_to_slices(Device& gpu) {
  for (Device& slice : gpu.slices) {
    slice.index = gpu.index;
    slice.vendor = gpu.vendor;
    if (!slice.name) slice.name = gpu.name;
    slice.pci_bus_id = gpu.pci_bus_id;
    slice.compute_capability = gpu.compute_capability;
    slice.compute_mode = gpu.compute_mode;
    slice.power = gpu.power;
    slice.power_limit = gpu.power_limit;
    slice.temperature = gpu.temperature;
    slice.accessible = gpu.accessible;
    if (slice.problems.empty()) std::tie(slice.problems, slice.remedy) = std::tie(gpu.problems, gpu.remedy);
    if (slice.warnings.empty()) slice.warnings = gpu.warnings;
  }
}

}  // namespace

ProbeResult probe_machine(const Needs& needs, const Options& options) {
  const Site site = load_site(options);
  ProbeResult result = probe_without_site(needs, options);
  apply_site(result, site);
  return result;
}

ProbeResult probe_without_site(const Needs& needs, const Options& options) {
  platform::Deadline deadline(driver_timeout(), options);
  const std::optional<std::string> saved = saved_source(options);
  ProbeResult result = saved ? read_saved(*saved, options) : read_live(needs, deadline);
  apply_masks(result, needs, deadline);
  apply_scheduler_grant(result);
  return result;
}

ProbeResult unmasked(ProbeResult result) {
  std::ranges::for_each(result.machine.devices, copy_to_slices);
  for (Device* device : candidates(result.machine)) device->visibility.visible = device->accessible;
  return result;
}

void apply_masks(ProbeResult& result, const Needs& needs, platform::Deadline& deadline) {
  std::ranges::for_each(result.machine.devices, copy_to_slices);
  for (const Backend* backend : backends()) {
    if (has_devices_of(result.machine, backend->vendor)) backend->apply_mask(result, needs, deadline);
  }
}

std::optional<Memory> reread_memory(const Device& device, const Options& options) {
  return backend_of(device.vendor).reread_memory(device, {driver_timeout(), options});
}

std::optional<std::string> gfx_in_use(const Device& gpu) {
  const std::vector<int> posing = version_numbers(platform::get_env("HSA_OVERRIDE_GFX_VERSION").value_or(""));
  const bool is_only_described = !gpu.name;
  if (posing.size() != 3 || !gpu.hardware.gfx || is_only_described) return gpu.hardware.gfx;
  return text::format("gfx{}{:x}{:x}", posing[0], posing[1], posing[2]);
}

std::string numbering_signature(const Options& options) {
  std::string signature = saved_source(options).value_or("");
  const auto add = [&](const char* name) { signature += '\n' + platform::get_env(name).value_or("\t"); };
  add("GPUDIBS_SYSROOT");
  for (const Backend* backend : backends()) std::ranges::for_each(backend->mask_variables, add);
  return signature;
}

std::optional<std::string> saved_source(const Options& options) {
  return options.from ? options.from : platform::get_nonempty_env("GPUDIBS_FROM");
}

Seconds driver_timeout() {
  return timeout_from("GPUDIBS_DRIVER_TIMEOUT", "30");
}

Seconds timeout_from(const char* variable, const char* otherwise) {
  return with_context(variable, [&] {
    const Seconds timeout = parse_duration(platform::get_nonempty_env(variable).value_or(otherwise));
    if (timeout.count() == 0) throw InputError("it must be above 0");
    return timeout;
  });
}

}  // namespace gpudibs
