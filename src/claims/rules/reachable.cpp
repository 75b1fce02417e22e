#include "claims/rules/reachable.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "claims/rules/quota.hpp"
#include "model/machine.hpp"
#include "model/request.hpp"
#include "select/judge.hpp"
#include "select/room.hpp"

namespace gpudibs::claims {
namespace {

/// How long a waiter keeps counting on a GPU that looks busy with unclaimed work. The work may be a job that
/// has just ended, whose memory outlasts its claim.
constexpr Seconds grace{5};

/// `some`, plus the claim of the job in which the requester runs, since that claim outlasts any wait.
Records with_enclosing(Records some, const Requester& requester, const Records& claims) {
  const Record* enclosing = find_record(claims, requester.parent);
  if (enclosing != nullptr && find_record(some, enclosing->id) == nullptr) some.push_back(*enclosing);
  return some;
}

/// What a waiting request publishes about one GPU that it could get. The memory of unclaimed work is rounded
/// down to whole GiB, so that the result seldom changes and need not be published again.
Share wanted_share(const Device& device, const Request& request, const GpuClaims& held) {
  Share share{key_of(device)};
  const std::optional<Bytes> promise = request.idle ? std::nullopt : promise_of(device, request, held);
  if (promise)
    share.spare = minus(capacity(device, held).value_or(0), *promise + (held.outsiders / 1_GiB * 1_GiB));
  return share;
}

}  // namespace

std::vector<std::string> eligible_gpus(const ClaimRequest& wanted, const Machine& machine,
                                       const Records& claims, Seconds now) {
  const Machine emptied = as_if_empty(machine);
  const Records enclosing = with_enclosing({}, wanted.requester, claims);
  const SelectContext context = context_for(wanted, emptied, enclosing, now);
  const Decision decision = select(emptied, wanted.request, context);
  if (!decision && machine.devices.empty()) throw NoDeviceError(decision.summary);
  const auto fails_name = [](const PassedOver& one) {
    return one.reason <= Reason::excluded || one.reason == Reason::name;
  };
  const auto other = std::ranges::find(decision.passed_over, Reason::name, &PassedOver::reason);
  if (!decision && other != decision.passed_over.end() &&
      std::ranges::all_of(decision.passed_over, fails_name)) {
    throw NoDeviceError(
        text::format("this machine can never give {}, since --name chooses a model of GPU, such as {}",
                     describe(wanted.request), text::quote(other->device.name.value_or(""))),
        "To name the job, use --label");
  }
  if (!decision) {
    std::string message =
        text::format("this machine can never give {}: {}", describe(wanted.request), explain(decision));
    message += "\nNote: those are its GPUs as they would be with nothing running";
    for (const std::string& warning : decision.warnings) message += "\nNote: " + warning;
    throw NoDeviceError(message);
  }
  if (const std::optional<std::string> why = why_over_quota(wanted, machine, enclosing, now))
    throw NoDeviceError(text::format("you can never have {}: {}", describe(wanted.request), *why));
  std::vector<std::string> gpus;
  for (const Device* device : candidates(emptied)) {
    if (!judge(emptied, *device, wanted.request, context)) gpus.push_back(key_of(*device));
  }
  std::ranges::sort(gpus);
  return gpus;
}

bool is_blocked_by(const Records& some, const ClaimRequest& wanted, const Machine& machine,
                   const Records& claims, Seconds now) {
  const Machine emptied = as_if_empty(machine);
  const Records staying = with_enclosing(some, wanted.requester, claims);
  return !select(emptied, wanted.request, context_for(wanted, emptied, staying, now)) ||
         why_over_quota(wanted, machine, staying, now);
}

std::vector<Share> ReachableGpus::update(const ClaimRequest& wanted, const Machine& machine,
                                         const Records& claims, const Records& staying, Seconds now) {
  const SelectContext context = context_for(wanted, machine, claims, now);
  Machine drained = machine;
  for (Device* device : candidates(drained)) {
    const GpuClaims& held = context.on(*device);
    if (!held.holders.empty()) *device = as_if_idle(std::move(*device), held.outsiders);
  }
  const SelectContext after =
      context_for(wanted, drained, with_enclosing(staying, wanted.requester, claims), now);
  // --nvlink needs GPUs that are linked to each other, so the request waits for one linked set only.
  const Decision linked = wanted.request.nvlink ? select(drained, wanted.request, after) : Decision();

  std::vector<Share> gpus;
  for (const Device* device : candidates(std::as_const(drained))) {
    const std::string key = key_of(*device);
    const bool reachable =
        wanted.request.nvlink
            ? std::ranges::count(linked.picked, key, [](const Picked& one) { return key_of(one.device); }) > 0
            : !judge(drained, *device, wanted.request, after);
    if (reachable) last_reachable_[key] = {wanted_share(*device, wanted.request, context.on(*device)), now};
    const auto last = last_reachable_.find(key);
    if (last != last_reachable_.end() && now - last->second.time < grace) gpus.push_back(last->second.share);
  }
  if (std::cmp_less(gpus.size(), wanted.request.count.least)) gpus.clear();
  return gpus;
}

}  // namespace gpudibs::claims
