#include "claims/rules/accounting.hpp"

#include <unistd.h>

#include <algorithm>

#include "model/machine.hpp"
#include "platform/file.hpp"
#include "platform/system.hpp"
#include "select/usage.hpp"

namespace gpudibs::claims {
namespace {

/// A claim that we can't see into is taken to have allocated nothing for so long.
constexpr Seconds start_up{120};

/// One claim's promise on one GPU.
struct Promise {
  const Record* claim;
  const Share* share;
  Bytes unallocated;
  bool attributed = false;
};

/// Takes each process's memory off the promises of the claims that it runs under. Gives the sum of that
/// memory.
Bytes attribute(const Device& device, std::vector<Promise>& promises, const Lineage& lineage) {
  Bytes of_claims = 0;
  bool transparent = !device.memory.unified && !has_unlisted_process(device);
  for (const Process& process : device.processes) {
    const auto line = process.pid ? lineage(process.pid.value_or(0)) : std::vector<platform::ProcessId>();
    if (line.empty() || !process.memory) {
      transparent = transparent && process.kind == ProcessKind::graphics;
      continue;
    }
    Bytes left = process.memory.value_or(0);
    bool claimed = false;
    for (Promise& promise : promises) {
      if (!platform::is_in_lineage(promise.claim->process.value_or(platform::ProcessId()), line)) continue;
      const Bytes taken = std::min(left, promise.unallocated);
      promise.unallocated -= taken;
      left -= taken;
      promise.attributed = claimed = true;
    }
    if (claimed) of_claims += process.memory.value_or(0);
  }
  // Where all that runs is in plain sight, a claim with no process there has allocated nothing.
  for (Promise& promise : promises)
    promise.attributed = promise.attributed || (transparent && promise.claim->process);
  return of_claims;
}

void count_memory(GpuClaims& held, const Device& device, std::vector<Promise> promises,
                  const Lineage& lineage) {
  const Bytes unexplained = minus(device.memory.used.value_or(0), attribute(device, promises, lineage));
  Bytes blind = 0;
  std::optional<Bytes> baseline;
  for (const Promise& promise : promises) {
    // The jobs of --per-gpu are counted by their portions, and must not wait for each other's start-up.
    const bool starting = now() - promise.claim->since < start_up && promise.claim->per_gpu == 0;
    (promise.attributed || starting ? held.unallocated : blind) += promise.unallocated;
    if (!promise.attributed) baseline = std::max(baseline.value_or(0), promise.share->outsiders);
  }
  held.outsiders = std::min(baseline.value_or(unexplained), unexplained);
  held.unallocated += minus(held.outsiders + blind, unexplained);
}

/// Applies a claim that the requester need not respect, and says whether it is one.
bool is_friendly(GpuClaims& held, const Record& claim, const Share& share, const Requester& requester) {
  if (claim.user != requester.user) return false;
  const bool only_looking = requester.purpose == Purpose::pick || requester.purpose == Purpose::auto_cuda;
  const bool own_process = claim.process && platform::local_pid(*claim.process) == requester.pid;
  if ((claim.kind == ClaimKind::hold && requester.purpose != Purpose::hold) ||
      (own_process && only_looking)) {
    held.ours = true;
    return true;
  }
  if (requester.purpose != Purpose::auto_cuda) return false;
  held.other_own_job = held.other_own_job || !share.memory;
  held.discount += share.memory.value_or(0);
  ++held.hints;
  return true;
}

/// A user's jobs run within that user's hold, so their promises are not added to it.
void net_holds(std::vector<Promise>& promises) {
  for (Promise& hold : promises) {
    if (hold.claim->kind != ClaimKind::hold) continue;
    for (const Promise& job : promises) {
      if (job.claim->kind != ClaimKind::hold && job.claim->user == hold.claim->user)
        hold.unallocated = minus(hold.unallocated, job.unallocated);
    }
  }
}

GpuClaims claims_on(const Device& device, const std::vector<const Record*>& claims,
                    const Requester& requester, const Lineage& lineage) {
  const std::string key = key_of(device);
  GpuClaims held{.outsiders = device.memory.used.value_or(0)};
  std::vector<Promise> promises;
  for (const Record* claim : claims) {
    const Share* share = claim->share_of(key);
    if (share == nullptr || is_friendly(held, *claim, *share, requester)) continue;
    held.holders.push_back(holder_label(*claim));
    held.exclusive = held.exclusive || !share->memory;
    if (claim->per_gpu > 0) held.portions += 1.0 / claim->per_gpu;
    if (share->memory) promises.push_back({claim, share, *share->memory});
  }
  net_holds(promises);
  for (const Promise& promise : promises) held.promised += promise.unallocated;
  if (held.exclusive) {
    held.outsiders = 0;
  } else if (!promises.empty()) {
    count_memory(held, device, std::move(promises), lineage);
  }
  return held;
}

}  // namespace

Requester own_requester(Purpose purpose) {
  return {purpose, own_user(), platform::setting("GPUDIBS_CLAIM").value_or(""), ::getpid()};
}

std::string scope_of(const std::string& parent, const Records& claims) {
  return parent.empty() || find_record(claims, parent) == nullptr ? "" : parent;
}

Lineage lineage_on(const Machine& machine) {
  return [live = machine.origin == Origin::live](int pid) {
    return live && platform::is_local_gpu_process(pid) ? platform::lineage(pid)
                                                       : std::vector<platform::ProcessId>();
  };
}

void account(SelectContext& context, const Machine& machine, const Records& claims,
             const Requester& requester, const Lineage& lineage) {
  context.by_gpu.clear();
  const Record* enclosing = requester.parent.empty() ? nullptr : find_record(claims, requester.parent);
  context.inside_job = enclosing != nullptr;
  if (claims.empty()) return;

  // A job's claim covers those nested in it, which only compete with each other.
  const std::string scope = scope_of(requester.parent, claims);
  std::vector<const Record*> rivals;
  for (const Record& claim : claims) {
    if (scope_of(claim.parent, claims) == scope) rivals.push_back(&claim);
  }
  for (const Device* device : candidates(machine)) {
    const std::string key = key_of(*device);
    GpuClaims& held = context.by_gpu[key] = claims_on(*device, rivals, requester, lineage);
    if (const Share* share = enclosing ? enclosing->share_of(key) : nullptr) {
      held.enclosing = true;
      held.budget = share->memory;
    }
  }
}

}  // namespace gpudibs::claims
