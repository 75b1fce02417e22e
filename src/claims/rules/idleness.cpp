#include "claims/rules/idleness.hpp"

#include <utility>

#include "model/machine.hpp"
#include "select/usage.hpp"

namespace gpudibs::claims {

Seconds Idleness::update(const Record& claim, const Machine& machine, Seconds now) {
  std::size_t idle = 0;
  for (const Device* device : candidates(machine)) {
    const std::string key = key_of(*device);
    if (claim.share_of(key) == nullptr || !device->problems.empty()) continue;
    const bool memory_changed = std::exchange(used_[key], device->memory.used) != device->memory.used;
    // Load counts only with a compute process, since an empty GPU can show a stale load, or a desktop's.
    const bool has_process = has_compute_process(*device, std::nullopt) || device->memory.unified;
    if (!has_process || (device->utilization == 0 && (!memory_changed || device->memory.unified))) ++idle;
  }
  if (idle < claim.gpus.size()) last_work_ = now;
  return now - last_work_;
}

}  // namespace gpudibs::claims
