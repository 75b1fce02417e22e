#include "probe/probe.hpp"

#include "gpudibs/errors.hpp"
#include "model/machine.hpp"
#include "os/file.hpp"
#include "os/input.hpp"
#include "os/system.hpp"
#include "os/user.hpp"
#include "probe/demo.hpp"
#include "probe/nvidia/nvidia.hpp"
#include "probe/unified.hpp"
#include "probe/visibility.hpp"
#include "text/format.hpp"

namespace gpudibs {
namespace {

constexpr std::size_t saved_machine_limit = 64_MiB;

Machine read_saved(const std::string& path, const Options& options) {
  if (path == demo_machine) return example_machine();
  const std::string content = os::read_input(path, saved_machine_limit, "a saved machine", options);
  try {
    return parse_machine(content);
  } catch (const InputError& error) {
    throw InputError(os::input_name(path) + ": " + error.what());
  } catch (const DriverError& error) {
    throw DriverError(os::input_name(path) + " is a saved driver error: " + error.what());
  }
}

void name_processes(Device& device) {
  for (Process& process : device.processes) {
    if (!process.pid || !os::is_local_gpu_process(*process.pid)) continue;
    if (const auto info = os::process_info(*process.pid)) process.name = info->name;
    if (const auto owner = os::process_owner(*process.pid)) process.user = os::user_name(*owner);
  }
}

Machine read_live(const Needs& needs, os::Deadline& deadline) {
  Machine machine = read_nvidia(needs, deadline);
  for (Device* device : candidates(machine)) {
    if (device->memory.unified && !device->memory.total) device->memory = host_memory();
    if (needs.details) name_processes(*device);
  }
  return machine;
}

}  // namespace

std::optional<std::string> saved_source(const Options& options) {
  return options.from ? options.from : os::setting("GPUDIBS_FROM");
}

Seconds driver_timeout() {
  const std::optional<std::string> setting = os::setting("GPUDIBS_DRIVER_TIMEOUT");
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
  os::Deadline deadline(driver_timeout(), options);
  const std::optional<std::string> saved = saved_source(options);
  Machine machine = saved ? read_saved(*saved, options) : read_live(needs, deadline);
  apply_masks(machine, needs, deadline);
  return machine;
}

}  // namespace gpudibs
