#include <algorithm>
#include <cmath>

#include "bindings.hpp"

namespace gpudibs::python {
namespace {

using namespace nb::literals;

/// Iterating can run Python code, so it is done in one guarded step.
nb::list to_list(nb::handle iterable) {
  return guarded([&] { return nb::list(iterable); });
}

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
    throw InputError(to_text(nb::repr(key)) +
                     " is not a threshold: choose from power, utilization, temperature, memory_free");
  } else if (limit && std::isnan(*limit)) {
    throw InputError("memory_free must be a number, not NaN");
  } else if (limit && *limit > 0) {
    arguments.min_free = static_cast<Bytes>(std::min(*limit, 0x1p40) * 1_MiB);
  }
}

std::vector<std::string> call_auto_cuda(nb::handle criteria, nb::handle n, bool fallback, nb::handle exclude,
                                        nb::handle thresholds, nb::handle before) {
  AutoCuda arguments{.criteria = parse_criterion(to_text(criteria)),
                     .n = argument<int>(n, "n must be a number of devices"),
                     .fallback = fallback};
  if (!exclude.is_none()) {
    for (const nb::handle ordinal :
         to_list(argument<nb::iterable>(exclude, "exclude must be a list or a set")))
      arguments.exclude.push_back(argument<int>(ordinal, "exclude takes ordinals, the N of cuda:N"));
  }
  if (!thresholds.is_none()) {
    if (!nb::hasattr(thresholds, "items")) argument<nb::dict>(thresholds, "thresholds must be a dict");
    for (const nb::handle item : to_list(call_python(thresholds.attr("items"))))
      set_threshold(arguments, item[0], item[1]);
  }
  if (!before.is_none()) {
    arguments.before = [before](const Device& first, const Device& second) {
      const GilReacquire held;
      return nb::cast<bool>(call_python(before, nb::cast(Device(first)), nb::cast(Device(second))));
    };
  }
  Placement placement = blocking([&](const Options& options) { return auto_cuda(arguments, options); });
  warn(placement.warnings);
  return std::move(placement.devices);
}

}  // namespace

void bind_pick(nb::module_& module) {
  nb::class_<Picked> picked(module, "Picked", "A device that was picked.");
  bind_identity<Picked>(picked, [](const Picked& self) -> const Device& { return self.device; });
  picked.def_ro("detail", &Picked::detail).def("__repr__", [](nb::handle self) {
    return nb::str("Picked(index={0.index}, device={0.device!r}, detail={0.detail!r})").format(self);
  });

  nb::class_<PassedOver> passed_over(module, "PassedOver", "A device that was not picked, and why.");
  bind_identity<PassedOver>(passed_over, [](const PassedOver& self) -> const Device& { return self.device; });
  passed_over.def_prop_ro("reason", [](const PassedOver& self) { return to_string(self.reason); })
      .def_ro("detail", &PassedOver::detail)
      .def("__repr__", [](nb::handle self) {
        return nb::str("PassedOver(index={0.index}, reason={0.reason!r}, detail={0.detail!r})").format(self);
      });

  nb::class_<Decision>(module, "Decision",
                       "The answer to a request. It is false if nothing was picked; str() explains it.")
      .def_ro("picked", &Decision::picked)
      .def_ro("passed_over", &Decision::passed_over)
      .def_ro("warnings", &Decision::warnings)
      .def_prop_ro("env", [](const Decision& self) { return to_dict(environment(self)); })
      .def("__bool__", [](const Decision& self) { return static_cast<bool>(self); })
      .def("__str__", [](const Decision& self) { return explain(self); })
      .def("__repr__", [](const Decision& self) { return "<Decision: " + self.summary + ">"; });

  module.def("pick", [](const nb::dict& keywords) {
    const Request request = guarded_request(keywords);
    const auto call = [&](const Options& options) { return pick(request, options); };
    Decision decision = request.binaries.empty() ? blocking(call) : searching(call);
    warn(decision.warnings);
    return decision;
  });
  module.def("auto_cuda", &call_auto_cuda, "criteria"_a.none(), "n"_a.none(), "fallback"_a,
             "exclude"_a.none(), "thresholds"_a.none(), "before"_a.none());
}

}  // namespace gpudibs::python
