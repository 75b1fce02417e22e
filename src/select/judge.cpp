#include "select/judge.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "model/machine.hpp"
#include "model/request.hpp"
#include "select/room.hpp"

namespace gpudibs {
namespace {

/// Whether an entry of --only or --exclude names the device. An entry for a GPU also names its MIG slices.
bool is_listed(const std::vector<std::string>& entries, const Machine& machine, const Device& device) {
  return std::ranges::any_of(entries, [&](const std::string& entry) {
    if (names_device(entry, device)) return true;
    return device.slice &&
           names_device(entry, *std::ranges::find(machine.devices, device.index, &Device::index));
  });
}

Verdict judge_scope(const Machine& machine, const Device& device, const Request& request,
                    const SelectContext& context) {
  if (!device.accessible) return reject(Reason::hidden, "this process has no permission to open it");
  if (!device.visibility.visible)
    return reject(Reason::hidden, "it is outside {}", machine.mask.value_or("the mask"));
  if (context.inside_job && !context.on(device).enclosing)
    return reject(Reason::hidden, "it is outside this job's claim");
  if (!request.only.empty() && !is_listed(request.only, machine, device))
    return reject(Reason::excluded, "it is not in --only");
  if (is_listed(request.exclude, machine, device)) return reject(Reason::excluded, "it is in --exclude");
  const std::optional<int> ordinal = device.visibility.ordinal;
  if (ordinal && std::ranges::count(context.excluded_ordinals, *ordinal) > 0) {
    return reject(Reason::excluded, "its ordinal, {}, is in exclude", *ordinal);
  }
  return std::nullopt;
}

/// Rejects a device of the wrong vendor, or of a less preferred kind than another on the machine. Load is
/// ignored: a job waits for the preferred kind of GPU, and never falls back to a lesser one.
Verdict judge_precedence(const Machine& machine, const Device& device, const Request& request) {
  if (request.vendor && device.vendor != *request.vendor)
    return reject(Reason::vendor, "its vendor is {}", to_string(device.vendor));
  if (precedence(device) == precedence(Device())) return std::nullopt;
  for (const Device& other : machine.devices) {
    if (precedence(other) >= precedence(device) || !other.visibility.visible ||
        request.vendor.value_or(other.vendor) != other.vendor)
      continue;
    if (!request.only.empty() && !is_listed(request.only, machine, other)) continue;
    if (precedence(device).first)
      return reject(Reason::vendor, "it is integrated, and {} is not; --only {} would choose it",
                    title(other), device.index);
    return reject(Reason::vendor, "{} GPUs come first; --vendor {} would choose it", to_string(other.vendor),
                  to_string(device.vendor));
  }
  return std::nullopt;
}

Verdict judge_health(const Device& device, const SelectContext& context) {
  if (device.reserved) return reject(Reason::unavailable, "it is reserved: {}", *device.reserved);
  if (!device.problems.empty()) return Rejection{Reason::faulty, text::join(device.problems, "; ")};
  if (device.mig) {
    return reject(Reason::unavailable,
                  "it is in MIG mode with no slices listed (CSV never lists them; XML does)");
  }
  if (device.compute_mode == ComputeMode::prohibited)
    return reject(Reason::unavailable, "its compute mode is Prohibited");
  if (context.for_this_process && !device.visibility.ordinal) {
    return reject(Reason::unavailable,
                  "CUDA does not show it to this process; `gpudibs run` can hand it to a new one");
  }
  return std::nullopt;
}

Verdict judge_hardware(const Device& device, const Request& request) {
  if (request.name && !text::contains(text::lower(device.name.value_or("")), text::lower(*request.name))) {
    if (has_cut_name(device)) {
      return reject(Reason::name,
                    "nvidia-smi's table cut its name short, to {}, so {} can't be matched; save the XML of "
                    "`nvidia-smi -q -x`, which has whole names",
                    text::quote(device.name.value_or("")), text::quote(*request.name));
    }
    return reject(Reason::name, "its name, {}, does not contain {}", device.name.value_or("unknown"),
                  text::quote(*request.name));
  }
  if (request.min_capability && device.compute_capability < request.min_capability) {
    return reject(Reason::capability, "its compute capability is {}, and {} is needed",
                  device.compute_capability ? to_string(*device.compute_capability) : "unknown",
                  to_string(*request.min_capability));
  }
  const std::optional<Bytes> usable = device.memory.usable();
  const std::optional<Bytes> min_total = request.min_total ? request.min_total->of(usable) : std::nullopt;
  if (min_total && device.memory.total < min_total) {
    return reject(Reason::memory, "its total memory is {}, and {} is needed",
                  device.memory.total ? format_size(*device.memory.total) : "unknown",
                  format_size(*min_total));
  }
  if (!request.mem) return std::nullopt;
  const std::optional<Bytes> wanted = request.mem->of(usable);
  if (!wanted || !device.memory.free) return reject(Reason::memory, "its free memory is unknown");
  if (usable && *wanted > *usable) {
    return reject(Reason::memory, "it has only {} even when empty, and {} is needed", format_size(*usable),
                  format_size(*wanted));
  }
  return std::nullopt;
}

Verdict judge_limit(Reason reason, std::optional<double> reading, std::optional<double> limit,
                    std::string_view unit) {
  if (!reading || !limit || *reading <= *limit) return std::nullopt;
  return reject(reason, "its {0} is {1:g}{3}, above the limit of {2:g}{3}", to_string(reason), *reading,
                *limit, unit);
}

}  // namespace

Verdict judge(const Machine& machine, const Device& device, const Request& request,
              const SelectContext& context) {
  Verdict verdict = judge_scope(machine, device, request, context);
  if (!verdict) verdict = judge_precedence(machine, device, request);
  if (!verdict) verdict = judge_health(device, context);
  if (!verdict) verdict = judge_hardware(device, request);
  if (!verdict && context.why_binary_fails) {
    if (std::optional<std::string> why = context.why_binary_fails(machine, device))
      verdict = {Reason::binary, std::move(*why)};
  }
  if (!verdict) verdict = judge_room(device, request, context);
  if (!verdict) verdict = judge_limit(Reason::power, device.power, request.max_power, " W");
  if (!verdict) verdict = judge_limit(Reason::utilization, device.utilization, request.max_utilization, "%");
  if (!verdict)
    verdict = judge_limit(Reason::temperature, device.temperature, request.max_temperature, " °C");
  return verdict;
}

}  // namespace gpudibs
