#include "select/judge.hpp"

#include <algorithm>

#include "model/machine.hpp"
#include "model/request.hpp"
#include "select/room.hpp"
#include "text/format.hpp"

namespace gpudibs {
namespace {

using Verdict = std::optional<Objection>;

template <class... Arguments>
Verdict object(Reason reason, fmt::format_string<const Arguments&...> pattern,
               const Arguments&... arguments) {
  return Objection{reason, text::format(pattern, arguments...)};
}

/// A GPU's UUID names its slices too.
bool is_listed(const std::vector<std::string>& entries, const Machine& machine, const Device& device) {
  return std::ranges::any_of(entries, [&](const std::string& entry) {
    if (names_device(entry, device)) return true;
    return device.slice &&
           names_device(entry, *std::ranges::find(machine.devices, device.index, &Device::index));
  });
}

Verdict judge_scope(const Machine& machine, const Device& device, const Request& request,
                    const Situation& situation) {
  if (!device.accessible) return object(Reason::hidden, "this process has no permission to open it");
  if (!device.visibility.visible)
    return object(Reason::hidden, "it is outside {}", machine.mask.value_or("the mask"));
  if (situation.inside_job && !situation.on(device).enclosing)
    return object(Reason::hidden, "it is outside this job's claim");
  if (!request.only.empty() && !is_listed(request.only, machine, device))
    return object(Reason::excluded, "it is not in --only");
  if (is_listed(request.exclude, machine, device)) return object(Reason::excluded, "it is in --exclude");
  const std::optional<int> ordinal = device.visibility.ordinal;
  if (ordinal && std::ranges::count(situation.excluded_ordinals, *ordinal) > 0) {
    return object(Reason::excluded, "its ordinal, {}, is in exclude", *ordinal);
  }
  return std::nullopt;
}

/// It does not depend on who is busy: a job waits for the right kind of GPU, and never falls to a lesser one.
Verdict judge_precedence(const Machine& machine, const Device& device, const Request& request) {
  if (request.vendor && device.vendor != *request.vendor)
    return object(Reason::vendor, "its vendor is {}", to_string(device.vendor));
  if (precedence(device) == precedence(Device())) return std::nullopt;
  for (const Device& other : machine.devices) {
    if (precedence(other) >= precedence(device) || !other.visibility.visible ||
        request.vendor.value_or(other.vendor) != other.vendor)
      continue;
    if (!request.only.empty() && !is_listed(request.only, machine, other)) continue;
    if (precedence(device).first)
      return object(Reason::vendor, "it is integrated, and {} is not; --only {} would choose it",
                    title(other), device.index);
    return object(Reason::vendor, "{} GPUs come first; --vendor {} would choose it", to_string(other.vendor),
                  to_string(device.vendor));
  }
  return std::nullopt;
}

Verdict judge_health(const Device& device, const Situation& situation) {
  if (!device.problems.empty()) return Objection{Reason::faulty, text::join(device.problems, "; ")};
  if (device.mig) {
    return object(Reason::unavailable,
                  "it is in MIG mode with no slices listed (CSV never lists them; XML does)");
  }
  if (device.compute_mode == ComputeMode::prohibited)
    return object(Reason::unavailable, "its compute mode is Prohibited");
  if (situation.for_this_process && !device.visibility.ordinal) {
    return object(Reason::unavailable,
                  "CUDA does not show it to this process; `gpudibs run` can hand it to a new one");
  }
  return std::nullopt;
}

Verdict judge_hardware(const Device& device, const Request& request) {
  if (request.name && !text::contains(text::lower(device.name.value_or("")), text::lower(*request.name))) {
    return object(Reason::name, "its name, {}, does not contain {}", device.name.value_or("unknown"),
                  text::quote(*request.name));
  }
  if (request.min_capability && device.compute_capability < request.min_capability) {
    return object(Reason::capability, "its compute capability is {}, and {} is needed",
                  device.compute_capability ? to_string(*device.compute_capability) : "unknown",
                  to_string(*request.min_capability));
  }
  const std::optional<Bytes> usable = device.memory.usable();
  const std::optional<Bytes> min_total = request.min_total ? request.min_total->of(usable) : std::nullopt;
  if (min_total && device.memory.total < min_total) {
    return object(Reason::memory, "its total memory is {}, and {} is needed",
                  device.memory.total ? format_size(*device.memory.total) : "unknown",
                  format_size(*min_total));
  }
  if (!request.mem) return std::nullopt;
  const std::optional<Bytes> wanted = request.mem->of(usable);
  if (!wanted || !device.memory.free) return object(Reason::memory, "its free memory is unknown");
  if (usable && *wanted > *usable) {
    return object(Reason::memory, "it has only {} even when empty, and {} is needed", format_size(*usable),
                  format_size(*wanted));
  }
  return std::nullopt;
}

Verdict judge_limit(Reason reason, std::optional<double> reading, std::optional<double> limit,
                    std::string_view unit) {
  if (!reading || !limit || *reading <= *limit) return std::nullopt;
  return object(reason, "its {0} is {1:g}{3}, above the limit of {2:g}{3}", to_string(reason), *reading,
                *limit, unit);
}

}  // namespace

Verdict judge(const Machine& machine, const Device& device, const Request& request,
              const Situation& situation) {
  Verdict verdict = judge_scope(machine, device, request, situation);
  if (!verdict) verdict = judge_precedence(machine, device, request);
  if (!verdict) verdict = judge_health(device, situation);
  if (!verdict) verdict = judge_hardware(device, request);
  if (!verdict && situation.why_unfit) {
    if (std::optional<std::string> why = situation.why_unfit(machine, device))
      verdict = {Reason::binary, std::move(*why)};
  }
  if (!verdict) verdict = judge_room(device, request, situation);
  if (!verdict) verdict = judge_limit(Reason::power, device.power, request.max_power, " W");
  if (!verdict) verdict = judge_limit(Reason::utilization, device.utilization, request.max_utilization, "%");
  if (!verdict)
    verdict = judge_limit(Reason::temperature, device.temperature, request.max_temperature, " °C");
  return verdict;
}

}  // namespace gpudibs
