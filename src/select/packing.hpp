#pragma once

#include <functional>

#include "select/rank.hpp"

// Packs requests for part of a GPU onto GPUs in use, to leave idle GPUs for requests that need them whole.
namespace gpudibs {

/// Whether a GPU has no claim and no work, and is not being held free for a request in the queue.
bool is_idle(const Device& device, const Request& request, const SelectContext& context);

/// The devices that `choose` picks from `ranked`, but with GPUs in use in place of idle ones where they will
/// do. With --pack it takes as few idle GPUs as it can. Otherwise it only avoids the machine's last idle GPU.
DeviceList choose_packed(const Machine& machine, const DeviceList& ranked, const Request& request,
                         const SelectContext& context,
                         const std::function<DeviceList(const DeviceList&)>& choose);

}  // namespace gpudibs
