#include "claims/rules/reachable.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "model/machine.hpp"
#include "model/request.hpp"
#include "select/judge.hpp"
#include "select/room.hpp"

namespace gpudibs::claims {
namespace {

/// A job's memory is freed a moment after its claim, and must not pass for an outsider's meanwhile.
constexpr Seconds grace{5};

/// The claims that are not expected to end soon: holds, and the jobs that enclose the requester.
Records lasting(Records claims, const Requester& requester, bool with_holds) {
  const std::string scope = scope_of(requester.parent, claims);
  std::erase_if(claims, [&](const Record& claim) {
    return claim.id != scope && (claim.kind != ClaimKind::hold || !with_holds);
  });
  return claims;
}

}  // namespace

std::vector<std::string> eligible_gpus(const ClaimRequest& wanted, const Machine& machine,
                                       const Records& claims, Time now) {
  Machine emptied = machine;
  for (Device* device : candidates(emptied)) *device = as_if_idle(std::move(*device), 0);
  const SelectContext context = context_for(wanted, emptied, lasting(claims, wanted.requester, false), now);
  const Decision decision = select(emptied, wanted.request, context);
  if (!decision && machine.devices.empty()) throw NoDeviceError(decision.summary);
  if (!decision) {
    std::string message =
        text::format("this machine can never give {}: {}", describe(wanted.request), explain(decision));
    for (const std::string& warning : decision.warnings) message += "\nNote: " + warning;
    throw NoDeviceError(message);
  }
  std::vector<std::string> gpus;
  for (const Device* device : candidates(std::as_const(emptied))) {
    if (!judge(emptied, *device, wanted.request, context)) gpus.push_back(key_of(*device));
  }
  std::ranges::sort(gpus);
  return gpus;
}

std::vector<Share> ReachableGpus::update(const ClaimRequest& wanted, const Machine& machine,
                                         const Records& claims, const SelectContext& context, Time now,
                                         Seconds elapsed) {
  Machine drained = machine;
  for (Device* device : candidates(drained)) {
    const GpuClaims& held = context.on(*device);
    if (!held.holders.empty()) *device = as_if_idle(std::move(*device), held.outsiders);
  }
  const SelectContext after = context_for(wanted, drained, lasting(claims, wanted.requester, true), now);
  // --nvlink needs a connected set, so one particular set is kept.
  const Decision linked = wanted.request.nvlink ? select(drained, wanted.request, after) : Decision();
  for (const Picked& picked : linked.picked) last_reachable_[key_of(picked.device)] = elapsed;

  std::vector<Share> gpus;
  for (const Device* device : candidates(std::as_const(drained))) {
    const std::string key = key_of(*device);
    if (!wanted.request.nvlink && !judge(drained, *device, wanted.request, after))
      last_reachable_[key] = elapsed;
    const auto last = last_reachable_.find(key);
    if (last != last_reachable_.end() && elapsed - last->second < grace) gpus.push_back({key});
  }
  if (std::cmp_less(gpus.size(), wanted.request.count.least)) gpus.clear();
  return gpus;
}

}  // namespace gpudibs::claims
