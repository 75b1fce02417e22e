#pragma once

#include <functional>

#include "select/rank.hpp"

// Leaving idle GPUs for requests that need them whole.
namespace gpudibs {

/// Nobody has claimed it, uses it or waits for it.
bool is_idle(const Device& device, const Request& request, const SelectContext& context);

/// What `choose` takes from the ranked devices, but with fewer idle GPUs where GPUs in use will do as well:
/// with as few as can be under --pack, and otherwise so that a sized claim leaves the machine's last one.
DeviceList choose_packed(const Machine& machine, const DeviceList& ranked, const Request& request,
                         const SelectContext& context,
                         const std::function<DeviceList(const DeviceList&)>& choose);

}  // namespace gpudibs
