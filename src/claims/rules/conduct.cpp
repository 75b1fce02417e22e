#include "claims/rules/conduct.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "claims/rules/idleness.hpp"
#include "model/machine.hpp"
#include "select/usage.hpp"

namespace gpudibs::claims {
namespace {

std::string name_claim(const Record& claim) {
  return text::format("claim {} of {}", claim.id, holder_label(claim));
}

std::optional<std::string> review_process(Process& process, const Device& device, const Descent& descent,
                                          const Records& claims) {
  const std::string key = key_of(device);
  const std::vector<const Record*> above = claims_above(descent, claims);
  const auto is_here = [&](const Record* claim) { return claim->share_of(key) != nullptr; };
  if (const auto own = std::ranges::find_if(above, is_here); own != above.end()) {
    process.claim = (*own)->id;
    return std::nullopt;
  }
  const Record* whole = nullptr;
  for (const Record& claim : claims) {
    if (!is_here(&claim)) continue;
    if (claim.user_name == process.user && claim.kind == ClaimKind::hold) process.claim = claim.id;
    if (claim.user_name != process.user && !claim.least_memory()) whole = &claim;
  }
  if (process.claim) return std::nullopt;

  const std::string who =
      text::format("pid {} ({}, {})", process.pid.value_or(0), process.user.value_or("unknown user"),
                   process.command.value_or("unknown command"));
  const std::string claimed = whole ? text::format(", which is held by {}", name_claim(*whole)) : "";
  if (!above.empty() && above.front()->kind == ClaimKind::job)
    return text::format("{} is outside its {}: it is on {}{}", who, name_claim(*above.front()), title(device),
                        claimed);
  if (above.empty() && descent.claim && !descent.in_container) {
    return text::format("{} was left by a job whose claim has ended, and keeps {} on {}{}", who,
                        process.memory ? format_size(*process.memory) : "memory", title(device), claimed);
  }
  if (whole == nullptr || descent.in_container) return std::nullopt;
  return text::format("{} is on {}{}", who, title(device), claimed);
}

std::optional<std::string> review_promise(const Record& claim, const Device& device) {
  const Share* share = claim.share_of(key_of(device));
  if (share == nullptr || !share->memory) return std::nullopt;
  Bytes used = 0;
  std::vector<std::string> pids;
  for (const Process& process : device.processes) {
    if (!share->has_process(process)) continue;
    used += process.memory.value_or(0);
    pids.push_back(std::to_string(process.pid.value_or(0)));
  }
  if (!exceeds_promise(used, *share->memory)) return std::nullopt;
  return text::format("{} uses {} on {}, above its promise of {}: pid {}", name_claim(claim),
                      format_size(used), title(device), format_size(*share->memory), text::join(pids, ", "));
}

std::optional<std::string> review_idleness(const Record& claim, const Machine& machine, Seconds now) {
  now = claim.saved_at.value_or(now);
  const auto span = [&](Seconds since) {
    return format_duration(std::chrono::floor<std::chrono::minutes>(now - since));
  };
  const std::string name =
      name_claim(claim) + (claim.process ? text::format(", pid {},", claim.process->pid) : "");
  if (claim.idle_since) return text::format("{} has shown no work for {}", name, span(*claim.idle_since));
  // A claim loaded from a saved status may lack `idle_since`. If it is old, it counts as idle when none of
  // its GPUs has a process.
  if (!claim.saved_at || now - claim.since < long_idle) return std::nullopt;
  const auto empty = std::ranges::count_if(candidates(machine), [&](const Device* device) {
    return claim.share_of(key_of(*device)) && !device->memory.unified &&
           !has_compute_process(*device, std::nullopt);
  });
  if (empty == 0 || empty < std::ssize(claim.gpus)) return std::nullopt;
  return text::format("{} is {} old and idle: its GPUs have no process", name, span(claim.since));
}

}  // namespace

std::vector<const Record*> claims_above(const Descent& descent, const Records& claims) {
  std::vector<const Record*> above;
  for (const ProcessId& ancestor : descent.ancestry) {
    for (const Record& claim : claims) {
      if (claim.process && contains({ancestor}, *claim.process)) above.push_back(&claim);
    }
  }
  if (const Record* named = descent.claim ? find_record(claims, *descent.claim) : nullptr)
    above.push_back(named);
  return above;
}

bool serves_everybody(const Process& process, const Device& device) {
  return is_desktop(process, device) || process.name.value_or("").starts_with("nvidia-cuda-mps");
}

std::vector<std::string> review_conduct(Machine& machine, const Records& claims,
                                        const std::function<Descent(int)>& find_descent, Seconds now) {
  std::vector<std::string> warnings;
  const auto add = [&](std::optional<std::string> warning) {
    if (warning) warnings.push_back(std::move(*warning));
  };
  for (Device* device : candidates(machine)) {
    for (Process& process : device->processes) {
      const bool is_shared = serves_everybody(process, *device);
      const Descent descent = process.pid && !is_shared ? find_descent(*process.pid) : Descent();
      if (!descent.ancestry.empty()) add(review_process(process, *device, descent, claims));
    }
    for (const Record& claim : claims) add(review_promise(claim, *device));
  }
  for (const Record& claim : claims)
    add(claim.parent.empty() ? review_idleness(claim, machine, now) : std::nullopt);
  return warnings;
}

}  // namespace gpudibs::claims
