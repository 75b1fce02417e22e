#include "select/room.hpp"

#include <algorithm>

#include "model/machine.hpp"
#include "select/usage.hpp"
#include "text/format.hpp"

namespace gpudibs {
namespace {

using Verdict = std::optional<Objection>;

std::optional<Bytes> capacity(const Device& device, const Commitment& commitment) {
  return commitment.budget ? commitment.budget : device.memory.usable();
}

std::string holders(const Commitment& commitment) {
  constexpr std::size_t shown = 3;
  std::vector<std::string> names = commitment.holders;
  if (names.size() > shown) {
    names.resize(shown);
    names.push_back(text::format("and {} more", commitment.holders.size() - shown));
  }
  return text::join(names, ", ");
}

Verdict judge_claims(const Device& device, const Request& request, const Commitment& commitment) {
  if (commitment.holders.empty()) return std::nullopt;
  constexpr double rounding = 1e-9;
  const bool full = request.per_gpu ? commitment.portions + (1.0 / *request.per_gpu) > 1 + rounding
                                    : commitment.portions > 1 - rounding;
  const bool admits_one = device.compute_mode == ComputeMode::exclusive;
  if (!commitment.exclusive && !request.idle && !full && !admits_one) return std::nullopt;
  return Objection{Reason::claimed, "it is held by " + holders(commitment)};
}

/// A GPU is never quite empty, and two halves must still fit on it.
Bytes slack(const Device& device, const Request& request, const Commitment& commitment) {
  if (request.mem && request.mem->of(std::nullopt)) return 0;
  const Bytes tolerated = request.tolerate.of(device.memory.usable()).value_or(0);
  if (request.mem) return commitment.holders.empty() ? 0 : tolerated;
  return tolerated + desktop_memory(device) + (commitment.enclosing ? commitment.outsiders : 0);
}

Verdict judge_memory(const Device& device, const Request& request, const Commitment& commitment) {
  const Bytes wanted = promise_of(device, request, commitment).value_or(0);
  if (wanted == 0 || !device.memory.free) return std::nullopt;
  const Bytes leeway = slack(device, request, commitment);
  if (wanted > *device.memory.free + leeway) {
    const std::string held = commitment.holders.empty() ? "" : "; it is shared by " + holders(commitment);
    return Objection{Reason::memory,
                     text::format("{} is free, and {} is needed{}", format_size(*device.memory.free),
                                  format_size(wanted), held)};
  }
  const Bytes available = available_memory(device, commitment).value_or(0);
  const Bytes unpromised = minus(capacity(device, commitment).value_or(available), commitment.promised);
  if (wanted <= std::min(available + leeway, unpromised)) return std::nullopt;
  if (commitment.holders.empty()) {
    return Objection{Reason::memory, text::format("this job was promised {}, and {} is needed",
                                                  format_size(unpromised), format_size(wanted))};
  }
  return Objection{Reason::claimed, text::format("{} is left after promises to {}, and {} is needed",
                                                 format_size(std::min(available, unpromised)),
                                                 holders(commitment), format_size(wanted))};
}

}  // namespace

std::optional<Bytes> promise_of(const Device& device, const Request& request, const Commitment& commitment) {
  const std::optional<Bytes> whole = capacity(device, commitment);
  if (request.mem) return request.mem->of(whole).value_or(0);
  if (request.per_gpu) return whole.value_or(0) / static_cast<Bytes>(*request.per_gpu);
  return std::nullopt;
}

std::optional<Bytes> available_memory(const Device& device, const Commitment& commitment) {
  if (!device.memory.free) return std::nullopt;
  const Bytes left = minus(*device.memory.free, commitment.unallocated);
  return commitment.budget ? std::min(left, minus(*commitment.budget, commitment.promised)) : left;
}

Verdict judge_room(const Device& device, const Request& request, const Situation& situation) {
  const Commitment& commitment = situation.on(device);
  if (Verdict verdict = judge_claims(device, request, commitment)) return verdict;
  if (device.compute_mode == ComputeMode::exclusive && has_compute_process(device, situation.self)) {
    return Objection{Reason::unavailable, "its compute mode admits one process, and it has one"};
  }
  if (Verdict verdict = judge_memory(device, request, commitment)) return verdict;
  if (request.idle && !commitment.enclosing) {
    if (std::optional<std::string> why = why_busy(device, request.tolerate))
      return Objection{Reason::busy, *why};
  }
  if (commitment.earmarked_for) {
    return Objection{Reason::claimed, "it is kept for " + *commitment.earmarked_for + ", ahead in the queue"};
  }
  return std::nullopt;
}

Device quietened(Device device, Bytes used) {
  if (device.memory.free) {
    device.memory.free = minus(device.memory.usable().value_or(*device.memory.free), used);
    device.memory.used = used;
  }
  device.processes.clear();
  device.utilization = device.power = device.temperature = std::nullopt;
  return device;
}

}  // namespace gpudibs
