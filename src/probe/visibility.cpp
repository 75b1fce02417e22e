#include "probe/visibility.hpp"

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "vendors/amd/amd.hpp"

namespace gpudibs {
namespace {

/// A slice has its GPU's faults, heat and power, but its own memory and load.
void pass_down(Device& gpu) {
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
    if (slice.problems.empty()) slice.problems = gpu.problems;
  }
}

}  // namespace

std::string describe_mask(std::string_view variable, std::string_view mask) {
  return text::format("{}={}", variable, mask.empty() ? "''" : text::shorten(text::printable(mask), 200));
}

void apply_masks(Machine& machine, const Needs& needs, platform::Deadline& deadline) {
  for (Device& device : machine.devices) {
    pass_down(device);
    if (device.vendor == Vendor::apple) device.visibility = {.ordinal = 0, .number = 0};
  }
  apply_cuda_mask(machine, needs, deadline);
  apply_hip_masks(machine);
}

}  // namespace gpudibs
