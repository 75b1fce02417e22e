#include <algorithm>
#include <cmath>

#include "bindings.hpp"

namespace gpudibs::python {
namespace {

void set_threshold(AutoCuda& arguments, nb::handle key, nb::handle given) {
  const auto limit =
      argument<std::optional<double>>(given, "a threshold must be a number, with memory_free in MiB");
  const std::string name = to_text(key);
  if (name == "power") {
    arguments.max_power = limit;
  } else if (name == "utilization") {
    arguments.max_utilization = limit;
  } else if (name == "temperature") {
    arguments.max_temperature = limit;
  } else if (name != "memory_free") {
    throw InputError(to_text(nb::repr(key)) + " is not a threshold",
                     "Choose from power, utilization, temperature, memory_free");
  } else if (limit && std::isnan(*limit)) {
    throw InputError("memory_free must be a number, not NaN");
  } else if (limit && *limit > 0) {
    arguments.min_free = static_cast<Bytes>(std::ceil(std::min(*limit, 0x1p40) * 1_MiB));
  }
}

std::vector<int> to_ordinals(nb::handle exclude) {
  nb::list entries;
  if (nb::isinstance<nb::str>(exclude)) {
    entries.append(exclude);
  } else {
    entries = to_list(argument<nb::iterable>(exclude, "exclude must be a list or a set"));
  }
  std::vector<int> ordinals;
  for (const nb::handle entry : entries) {
    if (int ordinal = 0; nb::try_cast(entry, ordinal)) {
      ordinals.push_back(ordinal);
    } else if (const DevicePolicy named = parse_device_policy(to_device_name(entry)); named.gpu) {
      ordinals.push_back(named.idx.value_or(0));
    }
  }
  return ordinals;
}

std::vector<std::string> call_auto_cuda(nb::handle criteria, nb::handle n, bool fallback, nb::handle exclude,
                                        nb::handle thresholds, nb::handle before, nb::handle code) {
  AutoCuda arguments{.criteria = parse_criterion(to_text(criteria)),
                     .n = argument<int>(n, "n must be a number of devices"),
                     .fallback = fallback,
                     .workload = to_workload(code)};
  if (!exclude.is_none()) arguments.exclude = to_ordinals(exclude);
  if (!thresholds.is_none()) {
    if (!nb::hasattr(thresholds, "items")) argument<nb::dict>(thresholds, "thresholds must be a dict");
    for (const nb::handle item : to_list(call_python(thresholds.attr("items"))))
      set_threshold(arguments, item[0], item[1]);
  }
  if (!before.is_none()) {
    arguments.before = [before](const Device& first, const Device& second) {
      const GilReacquire held;
      return nb::cast<bool>(call_python(before, to_python(first), to_python(second)));
    };
  }
  Placement placement =
      blocking_for(arguments.workload, [&](const Options& options) { return auto_cuda(arguments, options); });
  warn(placement.warnings, placement.shortfall);
  return std::move(placement.devices);
}

}  // namespace

void bind_pick(nb::module_& module) {
  define(module, "pick", [](const nb::dict& keywords) {
    const Request request = to_request(keywords);
    const auto call = [&](const Options& options) { return pick(request, options); };
    const Decision decision = request.binaries.empty() ? blocking(call) : blocking_with_sys_path(call);
    warn(decision.warnings);
    return to_python(decision);
  });
  define(module, "auto_cuda", &call_auto_cuda);
}

}  // namespace gpudibs::python
