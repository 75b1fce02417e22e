// What is known of the machine: its devices, its status and its usage log.

#include <algorithm>

#include "bindings.hpp"

namespace gpudibs::python {

void bind_machine(nb::module_& module) {
  module.def(
      "devices", [] { return to_python(blocking(devices)); },
      nb::sig("def devices() -> list[gpudibs.Device]"),
      "The devices inside the mask, by ordinal. A GPU in MIG mode is listed as its slices.");
  define(module, "status", [] { return to_python(blocking(status)); });
  module.def(
      "snapshot", [] { return to_json(blocking(probe)); },
      "The machine as JSON, as `gpudibs snapshot` prints it.");
  module.def(
      "is_mps_available", [] { return blocking(is_mps_available); },
      "Whether this machine's device is Apple's.");
  module.def("status_of_hosts", [](const std::vector<std::string>& names, nb::handle given_timeout) {
    const Seconds timeout = to_duration(given_timeout, "timeout").value_or(Seconds(0));
    return to_python(blocking([&](const Options&) { return status_of_hosts(names, timeout); }));
  });
  define(module, "prometheus",
         [] { return blocking([](const Options& options) { return to_prometheus(status(options)); }); });
  define(module, "usage", [](nb::handle given) {
    const Time now = std::chrono::system_clock::now();
    std::optional<Time> since;
    if (const std::optional<Seconds> span = to_duration(given, "since"))
      since =
          now - std::chrono::duration_cast<Time::duration>(std::min<Seconds>(now.time_since_epoch(), *span));
    const Usage report = blocking([&](const Options& options) { return usage(since, options); });
    warn(report.warnings);
    return to_python(report.users);
  });
}

}  // namespace gpudibs::python
