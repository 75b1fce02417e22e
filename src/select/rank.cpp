#include "select/rank.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "base/format.hpp"
#include "model/machine.hpp"
#include "model/request.hpp"
#include "select/room.hpp"

namespace gpudibs {
namespace {

/// A device's reading for the ranking criterion, signed so that lower is better.
std::optional<double> cost(const Device& device, Criterion criterion, std::optional<Bytes> free) {
  switch (criterion) {
    case Criterion::power: return device.power;
    case Criterion::utilization: return device.utilization;
    case Criterion::temperature: return device.temperature;
    case Criterion::memory: break;
  }
  return free ? std::optional(-static_cast<double>(*free)) : std::nullopt;
}

double range_of(const Device& device, Criterion criterion) {
  switch (criterion) {
    case Criterion::power: return device.power_limit.value_or(300);
    case Criterion::utilization: return 100;
    case Criterion::temperature: return 70;
    case Criterion::memory: break;
  }
  return static_cast<double>(device.memory.usable().value_or(0));
}

/// The cost added for `hints` recent picks of a GPU by `auto_cuda`: 10% of the range of the criterion's
/// values for one pick, rising towards 15% for many.
double hint_penalty(const Device& device, Criterion criterion, int hints) {
  return hints == 0 ? 0 : range_of(device, criterion) * 0.1 * (1.5 - (0.5 / hints));
}

/// The part of a device's rank that outweighs any reading and the caller's own order. Lower is better: not
/// held whole by another job of the same user, then held by the requester, then free of warnings.
std::tuple<bool, bool, bool> tier(const Device& device, const SelectContext& context) {
  const GpuClaims& held = context.on(device);
  return {held.other_own_job, !held.ours, !device.warnings.empty()};
}

auto sort_key(const Device& device, Criterion criterion, const SelectContext& context) {
  constexpr double last = std::numeric_limits<double>::infinity();
  const GpuClaims& held = context.on(device);
  std::optional<Bytes> free = available_memory(device, held);
  if (free) free = minus(*free, held.discount);
  return std::tuple(
      tier(device, context),
      cost(device, criterion, free).value_or(last) + hint_penalty(device, criterion, held.hints),
      cost(device, Criterion::memory, free).value_or(last), held.hints, device.index,
      device.slice ? device.slice->number : 0);
}

/// Puts ranked GPUs that are alike in the order in which `only` names them. GPUs are alike if their readings
/// are within 1% of the reading's range, since even idle GPUs seldom read exactly the same.
void order_as_listed(DeviceList& devices, const GpuList& only, Criterion criterion,
                     const SelectContext& context) {
  const auto position = [&](const Device* device) {
    return std::ranges::find_if(only, [&](const std::string& entry) { return names_device(entry, *device); });
  };
  for (auto first = devices.begin(); first != devices.end();) {
    const auto best = sort_key(**first, criterion, context);
    const double worst_alike = std::get<1>(best) + (range_of(**first, criterion) / 100);
    const auto end = std::find_if(first + 1, devices.end(), [&](const Device* device) {
      const auto key = sort_key(*device, criterion, context);
      return std::get<0>(key) != std::get<0>(best) || std::get<1>(key) > worst_alike;
    });
    std::ranges::stable_sort(first, end, {}, position);
    first = end;
  }
}

}  // namespace

void rank(DeviceList& devices, const Request& request, const SelectContext& context) {
  const Criterion criterion = request.by.value_or(Criterion::memory);
  std::ranges::sort(devices, {}, [&](const Device* device) { return sort_key(*device, criterion, context); });
  if (request.only.size() > 1) order_as_listed(devices, request.only, criterion, context);
  if (!context.before) return;

  // An insertion sort, unlike std::sort, stays in bounds even if the caller's comparison is inconsistent.
  const auto before = [&](const Device& first, const Device& second) {
    return tier(first, context) == tier(second, context) && context.before(first, second);
  };
  for (std::size_t sorted = 1; sorted < devices.size(); ++sorted) {
    for (std::size_t at = sorted; at > 0 && before(*devices[at], *devices[at - 1]); --at) {
      std::swap(devices[at], devices[at - 1]);
    }
  }
}

std::string ranking_figures(const Device& device, const Request& request, const SelectContext& context) {
  const GpuClaims& held = context.on(device);
  std::string figures =
      device.memory.free ? format_size(*device.memory.free) + " free" : "free memory unknown";
  if (device.memory.unified) figures += " (unified memory)";
  if (held.unallocated > 0) figures += ", of which " + format_size(held.unallocated) + " is promised";
  if (held.ours) figures += ", held for you";
  if (held.other_own_job) figures += ", held by another job of yours";
  const Criterion criterion = request.by.value_or(Criterion::memory);
  if (criterion == Criterion::memory) return figures;
  const std::optional<double> reading = cost(device, criterion, std::nullopt);
  constexpr std::array<std::string_view, 4> units{"", " W", "%", " °C"};
  return text::format(
      "{} {}, {}", to_string(criterion),
      reading ? text::format("{:g}{}", *reading, units.at(static_cast<std::size_t>(criterion))) : "unknown",
      figures);
}

}  // namespace gpudibs
