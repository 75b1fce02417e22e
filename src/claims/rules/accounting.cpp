#include "claims/rules/accounting.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "model/machine.hpp"
#include "select/usage.hpp"

namespace gpudibs::claims {
namespace {

/// Until this age, a claim whose processes can't be identified is assumed to have allocated no memory.
constexpr Seconds start_up{120};

/// The memory that one claim is promised on one GPU, and how much of it the claim has yet to allocate.
struct Promise {
  const Record* claim;
  const Share* share;
  Bytes unallocated;
};

/// The claims that are promised memory on this GPU: each one's process, and its share of the GPU.
std::vector<std::pair<ProcessId, Share*>> promises_to_trace(const Device& device, Records& claims) {
  const std::string key = key_of(device);
  std::vector<std::pair<ProcessId, Share*>> promises;
  for (Record& claim : claims) {
    const auto share = std::ranges::find(claim.gpus, key, &Share::gpu);
    if (share == claim.gpus.end() || !share->memory || claim.saved_at) continue;
    if (const std::optional<ProcessId> process = claim.process) promises.emplace_back(*process, &*share);
  }
  return promises;
}

void trace_on(const Device& device, Records& claims, const FindAncestry& find_ancestry) {
  const std::vector<std::pair<ProcessId, Share*>> promises = promises_to_trace(device, claims);
  if (promises.empty()) return;

  bool all_traced = !device.memory.unified && !has_unlisted_process(device);
  for (const Process& process : device.processes) {
    const Ancestry ancestry =
        process.pid && process.memory ? find_ancestry(process.pid.value_or(0)) : Ancestry();
    if (ancestry.empty() && process.kind != ProcessKind::graphics) all_traced = false;
    for (const auto& [holder, share] : promises) {
      if (contains(ancestry, holder))
        (share->pids ? *share->pids : share->pids.emplace()).push_back(process.pid.value_or(0));
    }
  }
  // If all of the GPU's processes were identified, a claim with none of them is known to use no memory.
  for (const auto& [holder, share] : promises) {
    if (all_traced && !share->pids) share->pids.emplace();
  }
}

/// Takes each process's memory off its claim's `unallocated`. Returns the memory of all claimed processes.
Bytes subtract_allocations(const Device& device, std::vector<Promise>& promises) {
  Bytes of_claims = 0;
  for (const Process& process : device.processes) {
    Bytes left = process.memory.value_or(0);
    bool claimed = false;
    for (Promise& promise : promises) {
      if (!promise.share->has_process(process)) continue;
      const Bytes taken = std::min(left, promise.unallocated);
      promise.unallocated -= taken;
      left -= taken;
      claimed = true;
    }
    if (claimed) of_claims += process.memory.value_or(0);
  }
  return of_claims;
}

/// Sets how much of a GPU's memory is promised but unallocated, and how much unclaimed work uses. A claim
/// whose processes are unknown is assumed to own whatever the GPU's use has grown by since its grant.
void count_memory(GpuClaims& held, const Device& device, std::vector<Promise> promises, Seconds now) {
  const Bytes unexplained = minus(device.memory.used.value_or(0), subtract_allocations(device, promises));
  Bytes estimated = 0;
  std::optional<Bytes> baseline;
  for (const auto& [claim, share, unallocated] : promises) {
    // Jobs of --per-gpu are limited by their number, so they need not wait for each other to start up.
    const bool starting = claim->saved_at.value_or(now) - claim->since < start_up && claim->per_gpu == 0;
    (share->pids || starting ? held.unallocated : estimated) += unallocated;
    if (!share->pids) baseline = std::max(baseline.value_or(0), share->outsiders);
  }
  held.outsiders = std::min(baseline.value_or(unexplained), unexplained);
  held.unallocated += minus(held.outsiders + estimated, unexplained);
}

/// Returns true if `claim` is the requester's own and does not block the request. Such a claim affects only
/// the GPU's rank.
bool apply_own_claim(GpuClaims& held, const Record& claim, const Share& share, const Requester& requester) {
  if (claim.user != requester.user) return false;
  const bool only_looking = requester.purpose == Purpose::pick || requester.purpose == Purpose::auto_cuda;
  if ((claim.kind == ClaimKind::hold && requester.purpose != Purpose::hold) ||
      (only_looking && is_of_process(claim, requester))) {
    held.ours = true;
    return true;
  }
  if (requester.purpose != Purpose::auto_cuda) return false;
  held.other_own_job = held.other_own_job || !share.memory;
  held.discount += share.memory.value_or(0);
  ++held.hints;
  return true;
}

/// A user's jobs run within the user's own hold, so the hold's promise shrinks by what the jobs are promised.
void subtract_jobs_from_holds(std::vector<Promise>& promises) {
  std::map<std::string, Bytes> of_jobs;  // each user's promises to jobs that no hold covers yet
  for (const Promise& job : promises) {
    if (job.claim->kind != ClaimKind::hold) of_jobs[job.claim->user] += job.unallocated;
  }
  for (Promise& hold : promises) {
    if (hold.claim->kind != ClaimKind::hold) continue;
    const Bytes inside = std::min(hold.unallocated, of_jobs[hold.claim->user]);
    hold.unallocated -= inside;
    of_jobs[hold.claim->user] -= inside;
  }
}

/// The devices whose claims count against this one's memory: itself, and any other slices of its GPU
/// instance.
std::vector<const Device*> pool_of(const Device& device, const std::vector<const Device*>& all) {
  std::vector<const Device*> pool{&device};
  for (const Device* other : all) {
    if (other != &device && share_memory(device, *other)) pool.push_back(other);
  }
  return pool;
}

/// The first device of a pool, with the processes of them all.
Device with_pooled_processes(const std::vector<const Device*>& pool) {
  Device joined = *pool.front();
  for (const Device* other : std::span(pool).subspan(1)) {
    for (const Process& process : other->processes) {
      if (std::ranges::count(joined.processes, process.pid, &Process::pid) == 0)
        joined.processes.push_back(process);
    }
  }
  return joined;
}

/// The claims that count against the first device of a pool.
GpuClaims claims_on(const std::vector<const Device*>& pool, const std::vector<const Record*>& claims,
                    const Requester& requester, Seconds now) {
  GpuClaims held{.outsiders = pool.front()->memory.used.value_or(0)};
  std::vector<Promise> promises;
  for (const Device* device : pool) {
    const std::string key = key_of(*device);
    const bool is_here = device == pool.front();
    GpuClaims elsewhere;  // one's own claim on another slice must not change this slice's rank
    for (const Record* claim : claims) {
      const Share* share = claim->share_of(key);
      if (share == nullptr || apply_own_claim(is_here ? held : elsewhere, *claim, *share, requester))
        continue;
      held.holders.push_back(holder_label(*claim));
      held.exclusive = held.exclusive || !share->memory;
      if (claim->per_gpu > 0) held.fractions += 1.0 / claim->per_gpu;
      if (share->memory) promises.push_back({claim, share, *share->memory});
      if (is_here && pool.size() > 1) ++held.hints;  // so that shares spread over the slices' processors
    }
  }
  subtract_jobs_from_holds(promises);
  for (const Promise& promise : promises) held.promised += promise.unallocated;
  if (held.exclusive) {
    held.outsiders = 0;
  } else if (!promises.empty()) {
    count_memory(held, with_pooled_processes(pool), std::move(promises), now);
  }
  return held;
}

}  // namespace

void trace_processes(Records& claims, const Machine& machine, const FindAncestry& find_ancestry) {
  for (const Device* device : candidates(machine)) trace_on(*device, claims, find_ancestry);
}

std::string scope_of(const std::string& parent, const Records& claims) {
  return find_record(claims, parent) == nullptr ? "" : parent;
}

std::vector<const Record*> rivals_within(const std::string& parent, const Records& claims) {
  const std::string scope = scope_of(parent, claims);
  const std::set<const Record*> enclosing = enclosing_claims(scope, claims);
  std::vector<const Record*> rivals;
  for (const Record& claim : claims) {
    // A claim made inside a job that has since ended is covered by no other claim, so it competes with every
    // request.
    const bool orphan = !claim.parent.empty() && find_record(claims, claim.parent) == nullptr;
    if ((orphan || claim.parent == scope) && !enclosing.contains(&claim)) rivals.push_back(&claim);
  }
  return rivals;
}

bool is_of_process(const Record& claim, const Requester& requester) {
  return claim.process && claim.process->pid == requester.process.pid && claim.process->pid_namespace != 0 &&
         claim.process->pid_namespace == requester.process.pid_namespace;
}

void account(SelectContext& context, const Machine& machine, const Records& claims,
             const Requester& requester, Seconds now) {
  context.by_gpu.clear();
  const Record* enclosing = find_record(claims, requester.parent);
  context.inside_job = enclosing != nullptr;
  if (claims.empty()) return;

  const std::vector<const Record*> rivals = rivals_within(requester.parent, claims);
  const std::vector<const Device*> devices = candidates(machine);
  for (const Device* device : devices) {
    const std::string key = key_of(*device);
    GpuClaims& held = context.by_gpu[key] = claims_on(pool_of(*device, devices), rivals, requester, now);
    if (const Share* share = enclosing ? enclosing->share_of(key) : nullptr) {
      held.enclosing = true;
      held.budget = share->memory;
    }
  }
}

}  // namespace gpudibs::claims
