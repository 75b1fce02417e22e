#include "claims/rules/claim_request.hpp"

#include <algorithm>

#include "model/machine.hpp"
#include "select/room.hpp"

namespace gpudibs::claims {

SelectContext context_for(const ClaimRequest& wanted, const Machine& machine, const Records& claims,
                          Time now) {
  SelectContext context = wanted.context;
  account(context, machine, claims, wanted.requester, now);
  return context;
}

Record record_for(const ClaimRequest& wanted, const Decision& decision, const SelectContext& context,
                  const Records& claims, Time now) {
  Record record = wanted.draft;
  record.parent = scope_of(wanted.requester.parent, claims);
  record.per_gpu = wanted.request.per_gpu.value_or(0);
  record.since = now;
  if (wanted.during)
    record.until = now + std::chrono::duration_cast<std::chrono::microseconds>(*wanted.during);
  for (const Picked& picked : decision.picked) {
    const GpuClaims& held = context.on(picked.device);
    record.gpus.push_back({key_of(picked.device), promise_of(picked.device, wanted.request, held),
                           held.holders.empty() ? picked.device.memory.used.value_or(0) : held.outsiders});
  }
  return record;
}

bool still_fits(const Request& request, const Decision& decision, const SelectContext& context) {
  return std::ranges::none_of(decision.picked, [&](const Picked& picked) {
    return judge_room(picked.device, request, context).has_value();
  });
}

}  // namespace gpudibs::claims
