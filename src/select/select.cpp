#include "select/select.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "gpudibs/decision.hpp"
#include "model/machine.hpp"
#include "model/request.hpp"
#include "select/judge.hpp"
#include "select/packing.hpp"
#include "select/rank.hpp"
#include "select/topology.hpp"

namespace gpudibs {
namespace {

/// Why one job can't use both devices, if it can't.
Verdict why_apart(const Device& device, const Device& other, const Driver& driver) {
  if (!device.slice && !other.slice) return std::nullopt;
  if (!device.slice || !other.slice)
    return Rejection{Reason::topology, "MIG slices and whole GPUs are not mixed"};
  if (!allows_several_slices(driver))
    return Rejection{Reason::topology, "before driver 570 a process can use only one MIG slice"};
  if (share_memory(device, other))
    return Rejection{Reason::topology, "it shares its GPU instance with " + title(other)};
  return std::nullopt;
}

Verdict why_apart(const Device& device, const DeviceList& group, const Driver& driver) {
  for (const Device* other : group) {
    if (auto rejection = why_apart(device, *other, driver)) return rejection;
    if (!device.slice) break;  // only MIG slices need checking against every member of the group
  }
  return std::nullopt;
}

/// The first group of `needed` devices that MIG's rules allow together, or else the largest group.
DeviceList working_group(const DeviceList& ranked, std::size_t needed, const Driver& driver) {
  DeviceList largest;
  for (DeviceList rest = ranked; !rest.empty() && largest.size() < needed;) {
    DeviceList group;
    DeviceList others;
    for (const Device* device : rest) (why_apart(*device, group, driver) ? others : group).push_back(device);
    if (group.size() > largest.size()) largest = std::move(group);
    rest = std::move(others);
  }
  return largest;
}

/// The best devices of `group`, as many as the request's count allows; none if there are too few.
DeviceList choose(const DeviceList& group, const Request& request, const SelectContext& context) {
  DeviceList chosen;
  std::size_t count = std::min(group.size(), static_cast<std::size_t>(request.count.most));
  for (; chosen.empty() && std::cmp_greater_equal(count, request.count.least); --count) {
    chosen = best_connected(group, count, request, context);
  }
  return chosen;
}

/// Why a device was not picked, although it fits the request and could work with the picked ones.
Rejection why_left(const Device& device, const DeviceList& group, const DeviceList& chosen,
                   const Request& request, const SelectContext& context) {
  const std::string figures = ranking_figures(device, request, context);
  if (chosen.empty() && std::cmp_less(group.size(), request.count.least))
    return {Reason::outranked, "it fits (" + figures + "), but too few do"};
  if (chosen.empty())
    return {Reason::topology, "it fits (" + figures + "), but NVLink joins it to too few that do"};
  if (!device.warnings.empty())
    return {Reason::outranked, figures + ", but " + to_string(device.warnings.front())};
  const bool outranks_one = std::ranges::find(group, &device) < std::ranges::find(group, chosen.back());
  if (outranks_one && is_sized(request) && (context.for_claim || request.pack) &&
      is_idle(device, request, context) && !is_idle(*chosen.back(), request, context))
    return {Reason::outranked, figures + ", but it is left idle for a job that needs all of it"};
  if (outranks_one || std::cmp_less(chosen.size(), request.count.most))
    return {Reason::topology, figures + ", but the picked GPUs are better connected"};
  return {Reason::outranked, figures};
}

/// Warns of each entry of --only or --exclude that names no GPU, and throws for an ambiguous UUID prefix.
void check_entries(const Machine& machine, const std::vector<std::string>& entries, std::string_view option,
                   Decision& decision) {
  for (const std::string& entry : entries) {
    std::size_t matches = 0;
    for (const Device& gpu : machine.devices) {
      matches += names_device(entry, gpu) ? 1U : 0U;
      for (const Device& slice : gpu.slices) matches += names_device(entry, slice) ? 1U : 0U;
    }
    if (matches > 1 && is_uuid_entry(entry)) {
      throw InputError(text::format("{} {} matches {} devices", option, text::quote(entry), matches),
                       "Give more of the UUID");
    }
    if (matches == 0 && !machine.devices.empty() && entry != "cpu") {
      decision.warnings.push_back(
          text::format("{} {} names no GPU of this machine", option, text::quote(entry)));
    }
  }
}

std::string summarise(const Machine& machine, const Request& request, const Decision& decision,
                      std::size_t fitting) {
  if (machine.devices.empty()) return "no GPU found: " + machine.absent.value_or("the machine has none");
  if (!decision) {
    if (fitting == 0) return "no GPU fits";
    if (std::cmp_greater_equal(fitting, request.count.least))
      return text::format("no {} GPUs that fit are known to be joined by NVLink", request.count.least);
    return text::format("{} GPUs are needed, and only {} {}", request.count.least, fitting,
                        fitting == 1 ? "fits" : "fit");
  }
  return text::format("picked GPU{} {}", decision.picked.size() > 1 ? "s" : "",
                      picked_labels(decision, ", "));
}

}  // namespace

const GpuClaims& SelectContext::on(const Device& device) const {
  const auto found = by_gpu.find(key_of(device));
  return found == by_gpu.end() ? unclaimed : found->second;
}

Decision select(const Machine& machine, const Request& request, const SelectContext& context) {
  validate(request);
  Decision decision{.warnings = machine.warnings};
  check_entries(machine, request.only, "--only", decision);
  check_entries(machine, request.exclude, "--exclude", decision);

  DeviceList all = candidates(machine);
  std::ranges::sort(
      all, {}, [](const Device* one) { return std::pair(one->index, one->slice ? one->slice->number : 0); });
  std::vector<Verdict> rejections;
  DeviceList ranked;
  for (const Device* device : all) {
    rejections.push_back(judge(machine, *device, request, context));
    if (!rejections.back()) ranked.push_back(device);
  }
  rank(ranked, request, context);

  const auto least = static_cast<std::size_t>(request.count.least);
  const DeviceList group = working_group(ranked, least, machine.driver);
  const DeviceList chosen = choose_packed(machine, group, request, context, [&](const DeviceList& some) {
    return choose(some, request, context);
  });

  for (const Device* device : chosen) {
    decision.picked.push_back({*device, ranking_figures(*device, request, context)});
    for (const Problem& warning : device->warnings)
      decision.warnings.push_back(title(*device) + ": " + to_string(warning));
  }
  decision.passed_over.reserve(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Device& device = *all[i];
    if (std::ranges::count(chosen, &device) > 0) continue;
    Verdict& rejection = rejections[i];
    const bool wants_several = request.count.most > 1;
    if (!rejection && wants_several && std::ranges::count(group, &device) == 0)
      rejection = why_apart(device, group, machine.driver);
    if (!rejection) rejection = why_left(device, group, chosen, request, context);
    decision.passed_over.push_back({device, rejection->reason, std::move(rejection->detail)});
  }
  decision.summary = summarise(machine, request, decision, group.size());
  return decision;
}

Decision select(const Machine& machine, const Request& request) {
  if (!request.binaries.empty()) throw InputError("select() reads no binaries", "Use pick()");
  return select(machine, request, {});
}

}  // namespace gpudibs
