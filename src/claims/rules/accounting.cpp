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

/// One claim's share of a GPU's memory, and how much of that share the claim has yet to allocate.
struct Promise {
  const Record* claim;
  const Share* share;
  Bytes unallocated;
};

/// For each claim on part of this GPU's memory: the process that holds the claim, and its share of the GPU.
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

/// Sets how much of a GPU's memory is claimed but not yet allocated, and how much unclaimed work uses. A
/// claim whose processes are unknown is assumed to own whatever the GPU's use has grown by since it was
/// granted.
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

/// If `claim` belongs to the requesting user and does not block this kind of request, notes it in `held`,
/// where it affects only how the GPU is ranked, and returns true.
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

/// A hold reserves GPU memory for a user's jobs to run in. So that no memory counts twice, this reduces each
/// hold's `unallocated` by that of its user's jobs.
void subtract_jobs_from_holds(std::vector<Promise>& promises) {
  std::map<std::string, Bytes> of_jobs;  // by user: the jobs' memory not yet taken off a hold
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

/// The devices that share memory with `device`: itself first, then any other MIG slices of its GPU instance.
std::vector<const Device*> pool_of(const Device& device, const std::vector<const Device*>& all) {
  std::vector<const Device*> pool{&device};
  for (const Device* other : all) {
    if (other != &device && share_memory(device, *other)) pool.push_back(other);
  }
  return pool;
}

/// A copy of the first of some devices that share memory, listing the processes of them all.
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

/// Sums up the claims on the first device in `pool`, and on the others, which share its memory.
GpuClaims claims_on(const std::vector<const Device*>& pool, const std::vector<const Record*>& claims,
                    const Requester& requester, Seconds now) {
  GpuClaims held{.outsiders = pool.front()->memory.used.value_or(0)};
  std::vector<Promise> promises;
  for (const Device* device : pool) {
    const std::string key = key_of(*device);
    const bool is_here = device == pool.front();
    GpuClaims elsewhere;  // discarded: the user's claims on other MIG slices must not affect this one's rank
    for (const Record* claim : claims) {
      const Share* share = claim->share_of(key);
      if (share == nullptr || apply_own_claim(is_here ? held : elsewhere, *claim, *share, requester))
        continue;
      held.holders.push_back(holder_label(*claim));
      held.exclusive = held.exclusive || !share->memory;
      if (claim->per_gpu > 0) held.fractions += 1.0 / claim->per_gpu;
      if (share->memory) promises.push_back({claim, share, *share->memory});
      // Each claim makes its MIG slice rank lower, so that jobs spread over slices that share memory.
      if (is_here && pool.size() > 1) ++held.hints;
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
