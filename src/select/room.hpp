#pragma once

#include <optional>

#include "select/judge.hpp"

// Whether a GPU has room for a request now, beside its claims and its other work.
namespace gpudibs {

/// The most memory that all claims together may reserve on a GPU: the whole of it, or for a requester that
/// runs inside a job, that job's share.
std::optional<Bytes> capacity(const Device& device, const GpuClaims& held);

/// The memory that a claim for this request would reserve; nothing if it takes the whole GPU.
std::optional<Bytes> promise_of(const Device& device, const Request& request, const GpuClaims& held);

/// A GPU's free memory, less what claims are entitled to and have not yet allocated.
std::optional<Bytes> available_memory(const Device& device, const GpuClaims& held);

Verdict judge_room(const Device& device, const Request& request, const SelectContext& context);

/// The device as it would be with no process and no load, and only `used` bytes of memory in use.
Device as_if_idle(Device device, Bytes used);

Machine as_if_empty(Machine machine);

}  // namespace gpudibs
