#include "gpudibs/pressure.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "model/machine.hpp"

namespace gpudibs {
namespace {

double ratio(Bytes part, Bytes total) {
  return total == 0 ? 0 : std::min(1.0, static_cast<double>(part) / static_cast<double>(total));
}

}  // namespace

Bytes MemoryInfo::used_bytes() const {
  return minus(total_bytes, free_bytes);
}

double MemoryInfo::free_ratio() const {
  return ratio(free_bytes, total_bytes);
}

double MemoryInfo::used_ratio() const {
  return ratio(used_bytes(), total_bytes);
}

bool MemoryInfo::is_below_free_ratio(double minimum) const {
  if (minimum >= 0 && minimum <= 1) return free_ratio() < minimum;
  throw InputError(text::format("a free ratio must be from 0 to 1, not {}", minimum));
}

std::string to_string(const MemoryPressureSnapshot& snapshot) {
  const DeviceProperties& properties = snapshot.device_properties;
  return text::format(
      "Device={} Free={} Total={} FreeRatio={:.3f} CC={}", snapshot.device_ordinal,
      snapshot.memory_info.free_bytes, snapshot.memory_info.total_bytes, snapshot.free_ratio(),
      properties.major && properties.minor ? text::format("sm_{}{}", *properties.major, *properties.minor)
                                           : "unknown");
}

}  // namespace gpudibs
