#include "select/room.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "model/machine.hpp"
#include "select/usage.hpp"

namespace gpudibs {
namespace {

std::string holders(const GpuClaims& held) {
  constexpr std::size_t shown = 3;
  std::vector<std::string> names = held.holders;
  if (names.size() > shown) {
    names.resize(shown);
    names.push_back(text::format("and {} more", held.holders.size() - shown));
  }
  return text::join(names, ", ");
}

bool admits_one_process(const Device& device) {
  return device.compute_mode == ComputeMode::exclusive && !device.mps_server;
}

Verdict judge_claims(const Device& device, const Request& request, const GpuClaims& held) {
  if (held.holders.empty()) return std::nullopt;
  constexpr double rounding = 1e-9;
  const bool full = request.per_gpu ? held.fractions + (1.0 / *request.per_gpu) > 1 + rounding
                                    : held.fractions > 1 - rounding;
  if (!held.exclusive && !request.idle && !full && !admits_one_process(device)) return std::nullopt;
  return Rejection{Reason::claimed, "it is held by " + holders(held)};
}

/// How far a request for a fraction of a GPU may exceed the free memory. A GPU is never quite empty, and yet
/// two requests for 50% must fit.
Bytes slack(const Device& device, const Request& request, const GpuClaims& held) {
  if (request.mem && request.mem->of(std::nullopt)) return 0;
  const Bytes tolerated = request.tolerate.of(device.memory.usable()).value_or(0);
  if (request.mem) return held.holders.empty() ? 0 : tolerated;
  return tolerated + desktop_memory(device) + (held.enclosing ? held.outsiders : 0);
}

Verdict judge_memory(const Device& device, const Request& request, const GpuClaims& held) {
  const Bytes wanted = promise_of(device, request, held).value_or(0);
  if (wanted == 0 || !device.memory.free) return std::nullopt;
  const Bytes leeway = slack(device, request, held);
  if (wanted > *device.memory.free + leeway) {
    const std::string sharers = held.holders.empty() ? "" : "; it is shared by " + holders(held);
    return reject(Reason::memory, "{} is free, and {} is needed{}", format_size(*device.memory.free),
                  format_size(wanted), sharers);
  }
  const Bytes available = available_memory(device, held).value_or(0);
  const Bytes unpromised = minus(capacity(device, held).value_or(available), held.promised);
  if (wanted <= std::min(available + leeway, unpromised)) return std::nullopt;
  if (held.holders.empty()) {
    return reject(Reason::memory, "this job was promised {}, and {} is needed", format_size(unpromised),
                  format_size(wanted));
  }
  return reject(Reason::claimed, "{} is left after promises to {}, and {} is needed",
                format_size(std::min(available, unpromised)), holders(held), format_size(wanted));
}

}  // namespace

std::optional<Bytes> capacity(const Device& device, const GpuClaims& held) {
  return held.budget ? held.budget : device.memory.usable();
}

std::optional<Bytes> promise_of(const Device& device, const Request& request, const GpuClaims& held) {
  const std::optional<Bytes> whole = capacity(device, held);
  if (request.mem) return request.mem->of(whole).value_or(0);
  if (request.per_gpu) return whole.value_or(0) / static_cast<Bytes>(*request.per_gpu);
  return std::nullopt;
}

std::optional<Bytes> available_memory(const Device& device, const GpuClaims& held) {
  if (!device.memory.free) return std::nullopt;
  const Bytes left = minus(*device.memory.free, held.unallocated);
  return held.budget ? std::min(left, minus(*held.budget, held.promised)) : left;
}

Verdict judge_room(const Device& device, const Request& request, const SelectContext& context) {
  const GpuClaims& held = context.on(device);
  if (Verdict verdict = judge_claims(device, request, held)) return verdict;
  if (admits_one_process(device) && has_compute_process(device, context.self)) {
    return Rejection{Reason::unavailable, "its compute mode admits one process, and it has one"};
  }
  if (Verdict verdict = judge_memory(device, request, held)) return verdict;
  if (request.idle && !held.enclosing) {
    if (std::optional<std::string> why = why_busy(device, request.tolerate))
      return Rejection{Reason::busy, *why};
  }
  if (held.kept_for) return reject(Reason::claimed, "it is kept for {}", *held.kept_for);
  return std::nullopt;
}

Device as_if_idle(Device device, Bytes used) {
  if (device.memory.free) {
    device.memory.free = minus(device.memory.usable().value_or(*device.memory.free), used);
    device.memory.used = used;
  }
  device.processes.clear();
  device.utilization = device.power = device.temperature = std::nullopt;
  return device;
}

Machine as_if_empty(Machine machine) {
  for (Device* device : candidates(machine)) *device = as_if_idle(std::move(*device), 0);
  return machine;
}

}  // namespace gpudibs
