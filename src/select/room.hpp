#pragma once

#include <optional>

#include "select/judge.hpp"

// Whether a GPU has room for a request now, beside its claims and its other work.
namespace gpudibs {

/// All that there is to promise: the GPU's memory, or the enclosing job's share of it.
std::optional<Bytes> capacity(const Device& device, const GpuClaims& held);

/// The memory that a claim for this request would be promised; nothing if it takes the whole GPU.
std::optional<Bytes> promise_of(const Device& device, const Request& request, const GpuClaims& held);

/// Free memory that is promised to nobody.
std::optional<Bytes> available_memory(const Device& device, const GpuClaims& held);

std::optional<Rejection> judge_room(const Device& device, const Request& request,
                                    const SelectContext& context);

/// The device as it would be if only `used` bytes were in use, and nothing computed.
Device as_if_idle(Device device, Bytes used);

Machine as_if_empty(Machine machine);

}  // namespace gpudibs
