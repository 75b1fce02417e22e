#include "select/rank.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "text/format.hpp"

namespace gpudibs {
namespace {

/// Lower is better.
std::optional<double> cost(const Device& device, Criterion criterion, std::optional<Bytes> free) {
  switch (criterion) {
    case Criterion::power: return device.power;
    case Criterion::utilization: return device.utilization;
    case Criterion::temperature: return device.temperature;
    case Criterion::memory: break;
  }
  return free ? std::optional(-static_cast<double>(*free)) : std::nullopt;
}

auto sort_key(const Device& device, Criterion criterion, const Situation& /*situation*/) {
  constexpr double last = std::numeric_limits<double>::infinity();
  const std::optional<Bytes> free = device.memory.free;
  return std::tuple(cost(device, criterion, free).value_or(last),
                    cost(device, Criterion::memory, free).value_or(last), device.index,
                    device.slice ? device.slice->number : 0);
}

}  // namespace

void rank(DeviceList& devices, const Request& request, const Situation& situation) {
  const Criterion criterion = request.by.value_or(Criterion::memory);
  using Keyed = std::pair<decltype(sort_key({}, criterion, situation)), const Device*>;
  std::vector<Keyed> keyed;
  keyed.reserve(devices.size());
  for (const Device* device : devices) keyed.emplace_back(sort_key(*device, criterion, situation), device);
  std::ranges::sort(keyed, {}, &Keyed::first);
  std::ranges::transform(keyed, devices.begin(), &Keyed::second);
  if (!situation.before) return;

  // An insertion sort stays in bounds even if the caller's order is not a consistent one.
  for (std::size_t sorted = 1; sorted < devices.size(); ++sorted) {
    for (std::size_t at = sorted; at > 0 && situation.before(*devices[at], *devices[at - 1]); --at) {
      std::swap(devices[at], devices[at - 1]);
    }
  }
}

std::string ranking_figures(const Device& device, const Request& request, const Situation& /*situation*/) {
  std::string figures =
      device.memory.free ? format_size(*device.memory.free) + " free" : "free memory unknown";
  if (device.memory.unified) figures += " (unified memory)";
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
