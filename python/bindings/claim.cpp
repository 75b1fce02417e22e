#include "bindings.hpp"

namespace gpudibs::python {

void bind_claim(nb::module_& module) {
  using namespace nb::literals;

  nb::class_<Claim>(module, "Claim",
                    "GPUs that this process holds, until release() or the end of a `with` block.")
      .def_prop_ro("id", &Claim::id)
      .def_prop_ro("ordinal", &Claim::ordinal)
      .def_prop_ro("device", &Claim::device)
      .def_prop_ro("devices", &Claim::devices)
      .def_prop_ro("decision", &Claim::decision)
      .def_prop_ro("env", [](const Claim& self) { return to_dict(self.environment()); })
      .def("release", &Claim::release)
      .def("__enter__",
           [](nb::object self) {
             if (nb::cast<const Claim&>(self).released())
               throw InputError("this claim was released; make another");
             return self;
           })
      .def("__exit__", [](Claim& self, const nb::args& /*exception*/) { self.release(); })
      .def("__repr__",
           [](nb::handle self) { return nb::str("Claim(id={0.id!r}, devices={0.devices})").format(self); });

  module.def(
      "claim",
      [](const nb::dict& keywords, std::optional<double> seconds) {
        const Request request = to_request(keywords);
        const auto timeout = seconds ? std::optional(Seconds(*seconds)) : std::nullopt;
        Claim granted = searching([&](const Options& options) { return claim(request, timeout, options); });
        warn(granted.decision().warnings);
        return granted;
      },
      "keywords"_a, "timeout"_a.none());
  module.def("parse_duration", [](std::string_view text) { return parse_duration(text).count(); });
}

}  // namespace gpudibs::python
