#include "claims/rules/claim_request.hpp"

#include <algorithm>

#include "claims/rules/ports.hpp"
#include "model/machine.hpp"
#include "select/room.hpp"

namespace gpudibs::claims {

SelectContext context_for(const ClaimRequest& wanted, const Machine& machine, const Records& claims,
                          Seconds now) {
  SelectContext context = wanted.context;
  account(context, machine, claims, wanted.requester, now);
  return context;
}

Record record_for(const ClaimRequest& wanted, const Decision& decision, const SelectContext& context,
                  const Records& claims, Seconds now) {
  Record record = wanted.draft;
  record.parent = scope_of(wanted.requester.parent, claims);
  record.per_gpu = wanted.request.per_gpu.value_or(0);
  record.since = now;
  if (wanted.during) record.until = now + *wanted.during;
  if (wanted.time_limit) record.deadline = now + *wanted.time_limit;
  if (wanted.is_port_free) record.port = choose_port(record.parent, claims, wanted.is_port_free);
  for (const Picked& picked : decision.picked) {
    const Device& device = picked.device;
    const GpuClaims& held = context.on(device);
    Share share{key_of(device), promise_of(device, wanted.request, held),
                held.holders.empty() ? device.memory.used.value_or(0) : held.outsiders};
    const Bytes usable = device.memory.usable().value_or(0);
    if (share.memory && *share.memory < usable)
      share.thousandths = static_cast<int>(*share.memory * whole_gpu / usable);
    record.gpus.push_back(std::move(share));
  }
  return record;
}

void discount_own_memory(Machine& machine, int self, const Requester& requester, const Records& claims) {
  for (Device* device : candidates(machine)) {
    const auto own = std::ranges::find(device->processes, self, &Process::pid);
    if (own == device->processes.end()) continue;
    Bytes promised = 0;
    for (const Record& claim : claims) {
      const Share* share = is_of_process(claim, requester) ? claim.share_of(key_of(*device)) : nullptr;
      if (share != nullptr) promised += share->memory.value_or(own->memory.value_or(0));
    }
    const Bytes leftover = minus(own->memory.value_or(0), promised);
    if (own->memory) *own->memory -= leftover;
    Memory& memory = device->memory;
    if (memory.used) memory.used = minus(*memory.used, leftover);
    if (memory.free) *memory.free += leftover;
    if (promised > 0) continue;
    device->processes.erase(own);
    if (device->processes.empty()) device->utilization.reset();
  }
}

bool still_fits(const Request& request, const Decision& decision, const SelectContext& context) {
  return std::ranges::none_of(decision.picked, [&](const Picked& picked) {
    return judge_room(picked.device, request, context).has_value();
  });
}

}  // namespace gpudibs::claims
