#include "select/packing.hpp"

#include <algorithm>

#include "model/machine.hpp"
#include "model/request.hpp"
#include "select/usage.hpp"

namespace gpudibs {
namespace {

/// On a machine with at least this many GPUs, a request for part of a GPU avoids taking the last idle one.
/// With fewer, leaving one idle wastes too much.
constexpr std::size_t fewest_to_leave_one = 3;

bool takes_last_idle(const Machine& machine, const DeviceList& chosen, const Request& request,
                     const SelectContext& context) {
  DeviceList gpus = leading_candidates(machine);
  std::erase_if(gpus, [](const Device* gpu) { return !gpu->problems.empty() || gpu->reserved; });
  return gpus.size() >= fewest_to_leave_one && std::ranges::all_of(gpus, [&](const Device* gpu) {
           return !is_idle(*gpu, request, context) || std::ranges::count(chosen, gpu) > 0;
         });
}

auto count_ailing(const DeviceList& devices) {
  return std::ranges::count_if(devices, [](const Device* device) { return !device->warnings.empty(); });
}

}  // namespace

bool is_idle(const Device& device, const Request& request, const SelectContext& context) {
  const GpuClaims& held = context.on(device);
  return held.holders.empty() && !held.ours && !held.kept_for && !why_busy(device, request.tolerate);
}

DeviceList choose_packed(const Machine& machine, const DeviceList& ranked, const Request& request,
                         const SelectContext& context,
                         const std::function<DeviceList(const DeviceList&)>& choose) {
  DeviceList chosen = choose(ranked);
  if (!is_sized(request) || request.spread) return chosen;
  if (!request.pack &&
      (!context.for_claim || context.inside_job || !takes_last_idle(machine, chosen, request, context)))
    return chosen;

  const auto idle = [&](const Device* device) { return is_idle(*device, request, context); };
  const std::ptrdiff_t taken = std::ranges::count_if(chosen, idle);
  for (std::ptrdiff_t allowed = request.pack || taken == 0 ? 0 : taken - 1; allowed < taken; ++allowed) {
    DeviceList fewer;
    for (const Device* device : ranked) {
      if (!idle(device) || std::ranges::count_if(fewer, idle) < allowed) fewer.push_back(device);
    }
    DeviceList packed = choose(fewer);
    if (packed.size() == chosen.size() && count_ailing(packed) <= count_ailing(chosen)) return packed;
  }
  return chosen;
}

}  // namespace gpudibs
