#include <nanobind/stl/pair.h>

#include "bindings.hpp"

namespace gpudibs::python {
namespace {

/// The ContextVar that `device_policy` sets to None or to the pair (gpu, idx). The reference is never
/// released.
nb::handle override_variable;

std::optional<DevicePolicy> current_override() {
  const nb::error_scope pending;
  // PyContextVar_Get is not in the stable ABI.
  const nb::object value = nb::steal(PyObject_CallMethod(override_variable.ptr(), "get", nullptr));
  std::pair<bool, std::optional<int>> pair;
  if (!value || !nb::try_cast(value, pair)) return std::nullopt;
  return DevicePolicy{pair.first, pair.second};
}

/// The policy that Python's `device_policy` has set for the current thread or asyncio task, if any. Any
/// thread may call this function, with or without the GIL.
std::optional<DevicePolicy> read_override() {
  if (Py_IsInitialized() == 0 || PyGILState_GetThisThreadState() == nullptr) return std::nullopt;
  const PyGILState_STATE held = guarded(PyGILState_Ensure);
  const std::optional<DevicePolicy> policy = current_override();
  PyGILState_Release(held);
  return policy;
}

}  // namespace

void bind_policy(nb::module_& module) {
  define(module, "use_policy_override", [](nb::object variable) {
    if (variable.is(override_variable)) return;
    override_variable = variable.release();
    set_device_policy_hook(read_override);
  });
  define(module, "get_device_policy", [] {
    const DevicePolicy policy = get_device_policy();
    return std::pair(policy.gpu, policy.idx);
  });
  define(module, "set_device_policy",
         [](bool gpu, std::optional<int> idx) { set_device_policy({gpu, idx}); });
  define(module, "resolve_device", [](bool gpu, std::optional<int> idx) {
    const Placement placement =
        blocking([&](const Options& options) { return resolve_device({gpu, idx}, options); });
    return std::pair(placement.devices.front(), placement.warnings);
  });
}

}  // namespace gpudibs::python
