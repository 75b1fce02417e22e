#include "probe/nvidia/nvidia.hpp"

#include "text/format.hpp"

namespace gpudibs {

Machine read_nvidia(const Needs& needs, os::Deadline& deadline) {
  Machine machine = read_nvml(needs, deadline);
  if (machine.driver.library) return machine;
  if (std::optional<Machine> listed = read_nvidia_smi(needs, deadline)) return *listed;
  return read_tegra().value_or(machine);
}

std::string overdue(const std::string& what, const os::Deadline& deadline) {
  return text::format(
      "{} did not answer within {}, so it may be hung; see `dmesg`. If it is only slow, raise "
      "GPUDIBS_DRIVER_TIMEOUT",
      what, format_duration(deadline.allowance()));
}

}  // namespace gpudibs
