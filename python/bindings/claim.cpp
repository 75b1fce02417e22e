#include "bindings.hpp"

namespace gpudibs::python {
namespace {

std::optional<Seconds> to_duration(nb::handle given, const std::string& name) {
  if (given.is_none()) return std::nullopt;
  if (std::string text; nb::try_cast(given, text)) return parse_duration(text);
  if (nb::hasattr(given, "total_seconds")) return to_duration(call_python(given.attr("total_seconds")), name);
  const std::string requirement = name + " must be seconds, a timedelta or a string like '10m'";
  return Seconds(argument<double>(given, requirement.c_str()));
}

std::function<void(const std::string&)> to_listener(nb::handle on_wait) {
  if (on_wait.is_none()) return nullptr;
  argument<nb::callable>(on_wait, "on_wait must be a function, such as print");
  return [on_wait](const std::string& message) {
    const GilReacquire held;
    call_python(on_wait, to_python(message));
  };
}

void release_hold(const std::string& id) {
  blocking([&](const Options& options) { release(id, options); });
}

nb::object call_hold(const nb::dict& keywords, nb::handle duration, nb::handle process,
                     nb::handle given_timeout, nb::handle on_wait) {
  const Request request = to_request(keywords);
  const std::optional<Seconds> during = to_duration(duration, "during");
  const auto pid = argument<std::optional<int>>(process, "pid must be a process id");
  const std::optional<Seconds> timeout = to_duration(given_timeout, "timeout");
  const auto tell = to_listener(on_wait);
  if (!during && !pid) throw InputError("hold needs during or pid");
  if (pid && during) throw InputError("give during or pid, not both");
  if (pid && timeout) throw InputError("give timeout or pid, not both");
  if (pid && !keywords.get("count", nb::none()).is_none()) throw InputError("give count or pid, not both");

  const Hold held = blocking_with_sys_path([&](Options options) {
    options.on_wait = tell;
    return during ? hold(request, *during, timeout, options)
                  : hold_process(pid.value_or(0), request, options);
  });
  try {
    warn(held.decision.warnings);
    return to_python(held);
  } catch (const nb::python_error&) {
    // A warning can be an error. The caller then gets no id, and so could not end the hold.
    release_hold(held.id);
    throw;
  }
}

}  // namespace

void bind_claim(nb::module_& module) {
  using namespace nb::literals;

  nb::class_<Claim>(module, "Claim",
                    "GPUs that this process holds, until release() or the end of a `with` block.")
      .def_prop_ro("id", &Claim::id)
      .def_prop_ro("ordinal", &Claim::ordinal)
      .def_prop_ro("device", &Claim::device)
      .def_prop_ro("devices", &Claim::devices)
      .def_prop_ro("decision", [](const Claim& self) { return to_python(self.decision()); })
      .def_prop_ro("env", [](const Claim& self) { return to_python(self.environment()); })
      .def("release", &Claim::release)
      .def("__enter__",
           [](nb::object self) {
             if (nb::cast<const Claim&>(self).released())
               throw InputError("this claim was released", "Make another");
             return self;
           })
      .def("__exit__", [](Claim& self, const nb::args& /*exception*/) { self.release(); })
      .def("__reduce__",
           [](const Claim& /*self*/) {
             throw nb::type_error(
                 "a Claim belongs to its process and can't be copied or pickled; its decision and env can");
           })
      .def("__repr__",
           [](nb::handle self) { return nb::str("Claim(id={0.id!r}, devices={0.devices})").format(self); });

  module.def(
      "claim",
      [](const nb::dict& keywords, nb::handle given_timeout, nb::handle on_wait) {
        const Request request = to_request(keywords);
        const std::optional<Seconds> timeout = to_duration(given_timeout, "timeout");
        const auto tell = to_listener(on_wait);
        Claim granted = blocking_with_sys_path([&](Options options) {
          options.on_wait = tell;
          return claim(request, timeout, options);
        });
        warn(granted.decision().warnings);
        return granted;
      },
      "keywords"_a, "timeout"_a.none(), "on_wait"_a.none());
  module.def("hold", &call_hold, "keywords"_a, "during"_a.none(), "pid"_a.none(), "timeout"_a.none(),
             "on_wait"_a.none());
  module.def(
      "release",
      [](nb::handle id) { release_hold(argument<std::string>(id, "id must be a Hold or a string")); },
      "id"_a.none());
}

}  // namespace gpudibs::python
