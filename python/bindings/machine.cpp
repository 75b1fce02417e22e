#include "bindings.hpp"

namespace gpudibs::python {

void bind_machine(nb::module_& module) {
  module.def(
      "devices", [] { return to_python(blocking(devices)); },
      nb::sig("def devices() -> list[gpudibs.Device]"),
      "The devices inside the mask, by ordinal. A GPU in MIG mode is listed as its slices.");
  module.def("status", [] { return to_python(blocking(status)); });
  module.def(
      "snapshot", [] { return to_json(blocking(probe)); },
      "The machine as JSON, as `gpudibs snapshot` prints it.");
  module.def(
      "is_mps_available", [] { return blocking(is_mps_available); },
      "Whether this machine's device is Apple's.");
}

}  // namespace gpudibs::python
