#include "claims/rules/trespass.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "base/format.hpp"
#include "model/machine.hpp"
#include "select/usage.hpp"

namespace gpudibs::claims {
namespace {

/// The most memory that a process has on a GPU merely by starting CUDA there.
constexpr Bytes largest_context = 1_GiB;

/// The load, in percent, that starting CUDA may cause.
constexpr double load_of_starting = 10;

/// Whether the process descends from the job, or was started with its claim.
bool comes_from(const WatchedJob& job, const Sighting& seen) {
  return seen.descent.claim == job.claim.id || contains(seen.descent.ancestry, job.root);
}

/// Whether the job is responsible for the process: the process comes from the job, and its GPUDIBS_CLAIM
/// names no live claim other than the job's or the enclosing job's.
bool answers_for(const WatchedJob& job, const Sighting& seen, const Records& claims) {
  const Record* named = find_record(claims, seen.descent.claim.value_or(""));
  return comes_from(job, seen) &&
         (named == nullptr || named->id == job.claim.id || named->id == job.claim.parent);
}

/// Whether the process descends from the job's root process, and its GPUDIBS_CLAIM names no other claim.
bool is_surely_of(const WatchedJob& job, const Sighting& seen) {
  return contains(seen.descent.ancestry, job.root) &&
         seen.descent.claim.value_or(job.claim.id) == job.claim.id;
}

/// Whether the process runs under a claim on its GPU, other than the claims in `ignored`.
bool has_claim_there(const Sighting& seen, const std::set<const Record*>& ignored) {
  const std::string key = key_of(*seen.gpu);
  return std::ranges::any_of(seen.above, [&](const Record* claim) {
    return claim->share_of(key) != nullptr && !ignored.contains(claim);
  });
}

/// Whether the process is on one of the claim's GPUs. A driver may list a process on every MIG slice that
/// shares memory with the one that it runs on, so those slices count too.
bool is_within_claim(const WatchedJob& job, const Sighting& seen, const std::vector<Sighting>& sightings) {
  return std::ranges::any_of(sightings, [&](const Sighting& other) {
    return other.process->pid == seen.process->pid &&
           (other.gpu == seen.gpu || share_memory(*other.gpu, *seen.gpu)) &&
           job.claim.share_of(key_of(*other.gpu)) != nullptr;
  });
}

/// Whether the process has more than an idle CUDA context: it has more memory than one takes, or the GPU is
/// busy and has no other process.
bool does_work(const Sighting& seen) {
  return seen.process->memory > largest_context ||
         (seen.gpu->utilization > load_of_starting && !has_compute_process(*seen.gpu, seen.process->pid) &&
          !has_unlisted_process(*seen.gpu));
}

std::string name_process(const Process& process) {
  const std::string owner = process.user ? *process.user + "'s " : "";
  return text::format("pid {}{}", process.pid.value_or(0),
                      process.name ? text::format(" ({}{})", owner, *process.name) : "");
}

/// Why the job may not have this GPU; nothing if no reservation or claim is in the way.
std::optional<std::string> why_forbidden(const WatchedJob& job, const Device& gpu, const Records& claims,
                                         const std::set<const Record*>& enclosing) {
  if (gpu.reserved) return "reserved: " + *gpu.reserved;
  const std::string key = key_of(gpu);
  for (const Record& claim : claims) {
    const bool is_own_hold = claim.kind == ClaimKind::hold && claim.user == job.claim.user;
    if (claim.share_of(key) != nullptr && !is_own_hold && !enclosing.contains(&claim))
      return "held by " + holder_label(claim);
  }
  return std::nullopt;
}

/// Whether the process is on a GPU that its user has reserved with `gpudibs hold`.
bool is_in_own_hold(const Sighting& seen, const Records& claims) {
  const std::string key = key_of(*seen.gpu);
  return std::ranges::any_of(claims, [&](const Record& claim) {
    return claim.kind == ClaimKind::hold && claim.user_name == seen.process->user && claim.share_of(key);
  });
}

}  // namespace

std::vector<Sighting> sight_processes(const Machine& machine, const Records& claims,
                                      const std::function<Descent(int)>& find_descent) {
  std::vector<Sighting> sightings;
  for (const Device* gpu : candidates(machine)) {
    for (const Process& process : gpu->processes) {
      if (!process.pid || serves_everybody(process, *gpu)) continue;
      const Descent descent = find_descent(*process.pid);
      sightings.push_back({gpu, &process, descent, claims_above(descent, claims)});
    }
  }
  return sightings;
}

std::vector<Trespass> find_escapes(const WatchedJob& job, const std::vector<Sighting>& sightings,
                                   const Records& claims, bool pids_are_certain) {
  const std::set<const Record*> enclosing = enclosing_claims(job.claim.parent, claims);
  std::vector<Trespass> escapes;
  for (const Sighting& seen : sightings) {
    if (is_within_claim(job, seen, sightings) || !answers_for(job, seen, claims) ||
        has_claim_there(seen, enclosing))
      continue;
    const std::optional<std::string> forbidden = why_forbidden(job, *seen.gpu, claims, enclosing);
    const bool works = does_work(seen);
    Response response = job.may_act && works ? Response::take_in : Response::report;
    // Load alone never stops a job, since it may be a desktop's, or left over from a process that just ended.
    const bool is_certain =
        pids_are_certain && is_surely_of(job, seen) && seen.process->memory > largest_context;
    if (forbidden && response == Response::take_in) response = is_certain ? Response::stop : Response::report;
    const Trespass escape{response,
                          text::format("escape {} {} {}", title(*seen.gpu), works, forbidden.has_value()),
                          text::format("{} {} {}, outside its claim{}", name_process(*seen.process),
                                       works ? "is on" : "has a small context on", title(*seen.gpu),
                                       forbidden ? ", and that GPU is " + *forbidden : ""),
                          seen.gpu};
    const auto earlier = std::ranges::find(escapes, seen.gpu, &Trespass::gpu);
    if (earlier == escapes.end()) {
      escapes.push_back(escape);
    } else if (works && response >= earlier->response) {
      *earlier = escape;
    }
  }
  return escapes;
}

std::vector<Trespass> find_outsiders(const WatchedJob& job, const std::vector<Sighting>& sightings,
                                     const Records& claims) {
  const std::set<const Record*> enclosing = enclosing_claims(job.claim.parent, claims);
  std::vector<Trespass> outsiders;
  for (const Sighting& seen : sightings) {
    const Process& process = *seen.process;
    const Share* share = job.claim.share_of(key_of(*seen.gpu));
    // A process in a container may be the job's own, since `docker run` does not become its parent.
    if (share == nullptr || comes_from(job, seen) || seen.descent.in_container) continue;
    const bool is_of_enclosing = !seen.above.empty() && enclosing.contains(seen.above.front());
    const bool was_there = job.first_seen.contains({share->gpu, process.pid.value_or(0)}) &&
                           process.memory <= share->outsiders + largest_context;
    if (is_of_enclosing || was_there || has_claim_there(seen, enclosing) || is_in_own_hold(seen, claims))
      continue;
    outsiders.push_back(
        {Response::report,
         text::format("outsider {} {} {}", share->gpu, process.user.value_or(""), process.name.value_or("")),
         text::format("an outsider, {}, {} this claim's {}", name_process(process),
                      process.memory ? "has " + format_size(*process.memory) + " of" : "is on",
                      title(*seen.gpu))});
  }
  return outsiders;
}

std::vector<Trespass> find_overruns(const WatchedJob& job, const std::vector<Sighting>& sightings) {
  struct Use {
    Bytes memory = 0;
    std::set<const Record*> claims;  ///< a program can have several shares of one GPU, which add up
  };
  std::map<const Device*, Use> uses;
  for (const Sighting& seen : sightings) {
    if (!comes_from(job, seen)) continue;
    uses[seen.gpu].memory += seen.process->memory.value_or(0);
    uses[seen.gpu].claims.insert(seen.above.begin(), seen.above.end());
  }
  std::vector<Trespass> overruns;
  for (const auto& [gpu, use] : uses) {
    const std::string key = key_of(*gpu);
    const Share* own = job.claim.share_of(key);
    if (own == nullptr || !own->memory) continue;
    Bytes promised = 0;
    for (const Record* claim : use.claims) {
      const Share* share = claim->parent == job.claim.parent ? claim->share_of(key) : nullptr;
      if (share != nullptr) promised += share->memory.value_or(use.memory);
    }
    promised = std::max(promised, own->memory.value_or(0));
    if (!exceeds_promise(use.memory, promised)) continue;
    overruns.push_back({Response::report, "overrun " + key,
                        text::format("the job uses {} of {}, above its share of {}", format_size(use.memory),
                                     title(*gpu), format_size(promised))});
  }
  return overruns;
}

Device without_job(const WatchedJob& job, const Device& gpu, const std::vector<Sighting>& sightings) {
  Device rest = gpu;
  for (const Sighting& seen : sightings) {
    if (seen.gpu != &gpu || !comes_from(job, seen)) continue;
    std::erase(rest.processes, *seen.process);
    // If this process's memory is unknown, assume that it has all that the other processes don't account for.
    const Bytes used = rest.memory.used.value_or(0);
    const Bytes own = std::min(used, seen.process->memory.value_or(minus(used, memory_of(rest.processes))));
    if (rest.memory.used) *rest.memory.used -= own;
    if (rest.memory.free) *rest.memory.free += own;
  }
  if (!has_compute_process(rest, std::nullopt)) rest.utilization.reset();
  return rest;
}

}  // namespace gpudibs::claims
