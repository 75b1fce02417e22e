#include "gpudibs/probe.hpp"

#include <algorithm>
#include <limits>

#include "model/machine.hpp"
#include "probe/probe.hpp"

namespace gpudibs {

Machine probe(const Options& options) {
  return read_machine(Needs::all(), options);
}

std::vector<Device> devices(const Options& options) {
  Needs needs = Needs::all();
  needs.links = false;
  const Machine machine = read_machine(needs, options);
  std::vector<Device> visible;
  for (const Device* device : visible_candidates(machine)) visible.push_back(*device);
  std::ranges::stable_sort(visible, {}, [](const Device& device) {
    return std::pair(device.vendor, device.visibility.ordinal.value_or(std::numeric_limits<int>::max()));
  });
  return visible;
}

bool is_mps_available(const Options& options) {
  try {
    return has_devices_of(read_machine({}, options), Vendor::apple);
  } catch (const DriverError&) {
    return false;
  }
}

}  // namespace gpudibs
