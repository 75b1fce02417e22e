#include "claims/store/record_status.hpp"

#include <algorithm>

#include "claims/rules/forecast.hpp"
#include "claims/rules/keeping.hpp"
#include "claims/rules/order.hpp"
#include "claims/store/this_process.hpp"
#include "model/machine.hpp"
#include "platform/process.hpp"
#include "platform/uptime.hpp"

namespace gpudibs::claims {
namespace {

std::optional<Seconds> to_uptime(std::optional<Time> time) {
  return time ? std::optional(platform::to_uptime(*time)) : std::nullopt;
}

Owner owner_of(const Record& record) {
  Owner owner{record.user_name, record.command};
  if (!record.label.empty()) owner.label = record.label;
  if (record.process)
    owner.pid = record.saved_at ? record.process->pid : platform::local_pid(*record.process);
  return owner;
}

HeldGpu held_gpu(const Share& share, const std::vector<const Device*>& devices) {
  HeldGpu held{.uuid = share.gpu, .memory = share.memory, .pids = share.pids, .outsiders = share.outsiders};
  const auto found = std::ranges::find(devices, share.gpu, [](const Device* one) { return key_of(*one); });
  if (found == devices.end()) return held;
  held.index = (*found)->index;
  held.slice = (*found)->slice;
  held.uuid = (*found)->uuid;
  return held;
}

Share saved_share(const HeldGpu& held, std::optional<int> holder, const std::vector<const Device*>& devices) {
  Share share{
      .gpu = held.uuid.value_or(""), .memory = held.memory, .outsiders = held.outsiders, .pids = held.pids};
  const auto found = std::ranges::find_if(devices, [&](const Device* one) {
    return held.index == one->index && label(0, held.slice) == label(0, one->slice);
  });
  if (found == devices.end()) return share;
  share.gpu = key_of(**found);
  // A saved status may not list a claim's processes. If the process that holds the claim is on the GPU,
  // assume that it is the job's only one.
  if (held.memory && !held.pids && holder &&
      std::ranges::count((*found)->processes, holder, &Process::pid) > 0)
    share.pids = {*holder};
  return share;
}

}  // namespace

ClaimStatus claim_status(const Record& claim, const Machine& machine) {
  ClaimStatus status{.id = claim.id,
                     .kind = claim.kind,
                     .owner = owner_of(claim),
                     .since = platform::to_time_of_day(claim.since),
                     .yields = claim.yields};
  if (const std::optional<Seconds> end = claim.until ? claim.until : claim.deadline)
    status.until = platform::to_time_of_day(*end);
  if (claim.idle_since) status.idle_since = platform::to_time_of_day(*claim.idle_since);
  if (!claim.parent.empty()) status.parent = claim.parent;
  if (claim.per_gpu > 0) status.per_gpu = claim.per_gpu;
  const std::vector<const Device*> devices = candidates(machine);
  for (const Share& share : claim.gpus) status.gpus.push_back(held_gpu(share, devices));
  return status;
}

std::vector<WaiterStatus> queue_status(const Records& tickets, Records heads, const Records& claims,
                                       const Machine& machine, Seconds now) {
  order_heads(heads, claims, now);
  const Requester anybody;
  const std::vector<std::vector<std::string>> kept = kept_gpus(heads, {&claims, &heads, &anybody, now});
  const std::vector<const Device*> devices = candidates(machine);
  const std::vector<std::optional<Seconds>> starts = forecast_starts(tickets, heads, now);
  std::vector<WaiterStatus> queue;
  for (const Record& ticket : tickets) {
    WaiterStatus& waiter = queue.emplace_back(WaiterStatus{
        owner_of(ticket), ticket.count, ticket.wants, platform::to_time_of_day(ticket.since), ticket.yields});
    if (const std::optional<Seconds> start = starts[queue.size() - 1])
      waiter.starts_by = platform::to_time_of_day(*start);
    const auto head = std::ranges::find(heads, ticket.id, &Record::ticket);
    if (head == heads.end()) continue;
    for (const std::string& gpu : kept[static_cast<std::size_t>(head - heads.begin())])
      waiter.kept.push_back(held_gpu({gpu}, devices));
    std::ranges::sort(waiter.kept, {}, &HeldGpu::index);
    waiter.reason = why_kept(*head, !waiter.kept.empty());
  }
  return queue;
}

Records saved_records(const ProbeResult& probed) {
  Records records;
  const std::vector<const Device*> devices = candidates(probed.machine);
  for (const ClaimStatus& claim : probed.saved.claims) {
    const auto& [user, command, pid, label] = claim.owner;
    Record& record = records.emplace_back(Record{
        .id = claim.id.empty() ? std::to_string(records.size()) : claim.id,  // a hand-written claim has no id
        .kind = claim.kind,
        .user = user == user_name_of(own_user()) ? own_user() : user,  // a status has names, not uids
        .command = command,
        .label = label.value_or(""),
        .parent = claim.parent.value_or(""),
        .process = pid ? std::optional(ProcessId{*pid}) : std::nullopt,
        .since = platform::to_uptime(claim.since),
        .until = to_uptime(claim.until),
        .per_gpu = claim.per_gpu.value_or(0),
        .yields = claim.yields,
        .idle_since = to_uptime(claim.idle_since),
        .user_name = user,
        .saved_at = to_uptime(probed.saved_at).value_or(platform::uptime())});
    for (const HeldGpu& gpu : claim.gpus) record.gpus.push_back(saved_share(gpu, pid, devices));
  }
  return records;
}

}  // namespace gpudibs::claims
