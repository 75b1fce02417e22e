#include "claim/accounting.hpp"

#include <unistd.h>

#include <algorithm>

#include "model/machine.hpp"
#include "os/file.hpp"
#include "os/system.hpp"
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
    const auto line = process.pid ? lineage(process.pid.value_or(0)) : std::vector<os::ProcessId>();
    if (line.empty() || !process.memory) {
      transparent = transparent && process.kind == ProcessKind::graphics;
      continue;
    }
    Bytes left = process.memory.value_or(0);
    bool claimed = false;
    for (Promise& promise : promises) {
      if (!os::is_in_lineage(promise.claim->process.value_or(os::ProcessId()), line)) continue;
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

void count_memory(Commitment& commitment, const Device& device, std::vector<Promise> promises,
                  const Lineage& lineage) {
  const Bytes unexplained = minus(device.memory.used.value_or(0), attribute(device, promises, lineage));
  Bytes blind = 0;
  std::optional<Bytes> baseline;
  for (const Promise& promise : promises) {
    // The jobs of --per-gpu are counted by their portions, and must not wait for each other's start-up.
    const bool starting = now() - promise.claim->since < start_up && promise.claim->per_gpu == 0;
    (promise.attributed || starting ? commitment.unallocated : blind) += promise.unallocated;
    if (!promise.attributed) baseline = std::max(baseline.value_or(0), promise.share->outsiders);
  }
  commitment.outsiders = std::min(baseline.value_or(unexplained), unexplained);
  commitment.unallocated += minus(commitment.outsiders + blind, unexplained);
}

/// Applies a claim that the asker need not respect, and says whether it is one.
bool is_friendly(Commitment& commitment, const Record& claim, const Share& share, const Asker& asker) {
  if (claim.user != asker.user) return false;
  const bool only_looking = asker.purpose == Purpose::pick || asker.purpose == Purpose::auto_cuda;
  const bool own_process = claim.process && os::local_pid(*claim.process) == asker.pid;
  if ((claim.kind == ClaimKind::hold && asker.purpose != Purpose::hold) || (own_process && only_looking)) {
    commitment.ours = true;
    return true;
  }
  if (asker.purpose != Purpose::auto_cuda) return false;
  commitment.shunned = commitment.shunned || !share.memory;
  commitment.discount += share.memory.value_or(0);
  ++commitment.hints;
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

Commitment commitment_on(const Device& device, const std::vector<const Record*>& claims, const Asker& asker,
                         const Lineage& lineage) {
  const std::string key = key_of(device);
  Commitment commitment{.outsiders = device.memory.used.value_or(0)};
  std::vector<Promise> promises;
  for (const Record* claim : claims) {
    const Share* share = claim->share_of(key);
    if (share == nullptr || is_friendly(commitment, *claim, *share, asker)) continue;
    commitment.holders.push_back(holder_label(*claim));
    commitment.exclusive = commitment.exclusive || !share->memory;
    if (claim->per_gpu > 0) commitment.portions += 1.0 / claim->per_gpu;
    if (share->memory) promises.push_back({claim, share, *share->memory});
  }
  net_holds(promises);
  for (const Promise& promise : promises) commitment.promised += promise.unallocated;
  if (commitment.exclusive) {
    commitment.outsiders = 0;
  } else if (!promises.empty()) {
    count_memory(commitment, device, std::move(promises), lineage);
  }
  return commitment;
}

}  // namespace

Asker own_asker(Purpose purpose) {
  return {purpose, own_user(), os::setting("GPUDIBS_CLAIM").value_or(""), ::getpid()};
}

std::string scope_of(const std::string& parent, const Records& claims) {
  return parent.empty() || find_record(claims, parent) == nullptr ? "" : parent;
}

Lineage lineage_on(const Machine& machine) {
  return [live = machine.origin == Origin::live](int pid) {
    return live && os::is_local_gpu_process(pid) ? os::lineage(pid) : std::vector<os::ProcessId>();
  };
}

void account(Situation& situation, const Machine& machine, const Records& claims, const Asker& asker,
             const Lineage& lineage) {
  situation.commitments.clear();
  const Record* enclosing = asker.parent.empty() ? nullptr : find_record(claims, asker.parent);
  situation.inside_job = enclosing != nullptr;
  if (claims.empty()) return;

  // A job's claim covers those nested in it, which only compete with each other.
  const std::string scope = scope_of(asker.parent, claims);
  std::vector<const Record*> rivals;
  for (const Record& claim : claims) {
    if (scope_of(claim.parent, claims) == scope) rivals.push_back(&claim);
  }
  for (const Device* device : candidates(machine)) {
    const std::string key = key_of(*device);
    Commitment& commitment = situation.commitments[key] = commitment_on(*device, rivals, asker, lineage);
    if (const Share* share = enclosing ? enclosing->share_of(key) : nullptr) {
      commitment.enclosing = true;
      commitment.budget = share->memory;
    }
  }
}

}  // namespace gpudibs::claims
