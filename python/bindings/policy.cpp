#include <nanobind/stl/pair.h>

#include "api/internal.hpp"
#include "bindings.hpp"

namespace gpudibs::python {
namespace {

using namespace nb::literals;

/// The ContextVar that `device_policy` sets, to None or to the pair (gpu, idx). It is kept for good.
nb::handle override_variable;

policy::Packed current_override() {
  const nb::error_scope pending;
  // PyContextVar_Get is not in the stable ABI.
  const nb::object value = nb::steal(PyObject_CallMethod(override_variable.ptr(), "get", nullptr));
  std::pair<bool, std::optional<int>> pair;
  return value && nb::try_cast(value, pair) ? policy::pack({pair.first, pair.second}) : 0;
}

/// Any C++ code in the process may call this, with or without the GIL.
policy::Packed read_override() {
  if (Py_IsInitialized() == 0 || PyGILState_GetThisThreadState() == nullptr) return 0;
  const PyGILState_STATE held = guarded(PyGILState_Ensure);
  const policy::Packed packed = current_override();
  PyGILState_Release(held);
  return packed;
}

}  // namespace

void bind_policy(nb::module_& module) {
  module.def("use_policy_override", [](nb::object variable) {
    if (variable.is(override_variable)) return;
    override_variable = variable.release();
    policy::set_python_override(read_override);
  });
  module.def("get_device_policy", [] {
    const DevicePolicy policy = get_device_policy();
    return std::pair(policy.gpu, policy.idx);
  });
  module.def(
      "set_device_policy", [](bool gpu, std::optional<int> idx) { set_device_policy({gpu, idx}); }, "gpu"_a,
      "idx"_a.none());
  module.def(
      "resolve_device",
      [](bool gpu, std::optional<int> idx) {
        const Placement placement =
            blocking([&](const Options& options) { return resolve_device({gpu, idx}, options); });
        return std::pair(placement.devices.front(), placement.warnings);
      },
      "gpu"_a, "idx"_a.none());
}

}  // namespace gpudibs::python
