#include "claims/queue/grant.hpp"

#include <algorithm>
#include <thread>

#include "model/machine.hpp"
#include "platform/random.hpp"
#include "select/room.hpp"

namespace gpudibs::claims {
namespace {

Record record_for(const ClaimRequest& applicant, const Records& claims, const SelectContext& context,
                  const Decision& decision) {
  Record record = applicant.draft;
  record.parent = scope_of(applicant.requester.parent, claims);
  record.per_gpu = applicant.request.per_gpu.value_or(0);
  record.since = now();
  if (applicant.during)
    record.until = record.since + std::chrono::duration_cast<std::chrono::microseconds>(*applicant.during);
  for (const Picked& picked : decision.picked) {
    const GpuClaims& held = context.on(picked.device);
    record.gpus.push_back({key_of(picked.device), promise_of(picked.device, applicant.request, held),
                           held.holders.empty() ? picked.device.memory.used.value_or(0) : held.outsiders});
  }
  return record;
}

}  // namespace

SelectContext context_for(const ClaimRequest& applicant, const Machine& machine, const Records& claims) {
  SelectContext context = applicant.context;
  account(context, machine, claims, applicant.requester, lineage_on(machine));
  return context;
}

std::optional<Grant> publish_and_verify(const Folder& folder, const ClaimRequest& applicant,
                                        const Machine& machine, const Records& claims,
                                        const SelectContext& context, Decision decision) {
  RecordFile posting(folder.place(), claim_topic(), record_for(applicant, claims, context, decision));
  Records latest = live_claims(Folder::create(folder.place()));
  std::erase_if(latest, [&](const Record& claim) { return claim.id == posting.record().id; });
  if (latest != claims) {
    const SelectContext changed = context_for(applicant, machine, latest);
    const auto lacks_room = [&](const Picked& picked) {
      return judge_room(picked.device, applicant.request, changed).has_value();
    };
    if (std::ranges::any_of(decision.picked, lacks_room)) return std::nullopt;
  }
  return Grant{std::move(posting), std::move(decision)};
}

void back_off(int failures) {
  const std::uint64_t window = 1000ULL << static_cast<unsigned>(std::min(failures, 7));
  std::this_thread::sleep_for(std::chrono::microseconds(platform::random_number() % window));
}

}  // namespace gpudibs::claims
