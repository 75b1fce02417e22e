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

std::vector<std::string> eligible_gpus(const ClaimRequest& applicant, const Machine& machine,
                                       const Records& claims) {
  Machine emptied = machine;
  for (Device* device : candidates(emptied)) *device = as_if_idle(std::move(*device), 0);
  const SelectContext context = context_for(applicant, emptied, lasting(claims, applicant.requester, false));
  const Decision decision = select(emptied, applicant.request, context);
  if (!decision && machine.devices.empty()) throw NoDeviceError(decision.summary);
  if (!decision) {
    std::string message =
        text::format("this machine can never give {}: {}", describe(applicant.request), explain(decision));
    for (const std::string& warning : decision.warnings) message += "\nNote: " + warning;
    throw NoDeviceError(message);
  }
  std::vector<std::string> gpus;
  for (const Device* device : candidates(std::as_const(emptied))) {
    if (!judge(emptied, *device, applicant.request, context)) gpus.push_back(key_of(*device));
  }
  std::ranges::sort(gpus);
  return gpus;
}

std::vector<Share> Reach::update(const ClaimRequest& applicant, const Machine& machine, const Records& claims,
                                 const SelectContext& context) {
  Machine drained = machine;
  for (Device* device : candidates(drained)) {
    const GpuClaims& held = context.on(*device);
    if (!held.holders.empty()) *device = as_if_idle(std::move(*device), held.outsiders);
  }
  const SelectContext after = context_for(applicant, drained, lasting(claims, applicant.requester, true));
  // Not any GPUs will do for --nvlink, so one set that would is named.
  const Decision linked = applicant.request.nvlink ? select(drained, applicant.request, after) : Decision();
  for (const Picked& picked : linked.picked) last_reachable_[key_of(picked.device)] = platform::Clock::now();

  std::vector<Share> gpus;
  for (const Device* device : candidates(std::as_const(drained))) {
    const std::string key = key_of(*device);
    if (!applicant.request.nvlink && !judge(drained, *device, applicant.request, after))
      last_reachable_[key] = platform::Clock::now();
    const auto last = last_reachable_.find(key);
    if (last != last_reachable_.end() && platform::Clock::now() - last->second < grace) gpus.push_back({key});
  }
  if (std::cmp_less(gpus.size(), applicant.request.count.least)) gpus.clear();
  return gpus;
}

}  // namespace gpudibs::claims
