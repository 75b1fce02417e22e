#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include "bindings.hpp"

namespace gpudibs::python {
namespace {

/// A DevicePolicy as Python's code passes it.
using Fields = std::tuple<bool, std::optional<int>, bool>;

DevicePolicy policy_of(const Fields& fields) {
  return {std::get<0>(fields), std::get<1>(fields), std::get<2>(fields)};
}

Fields fields_of(const DevicePolicy& policy) {
  return {policy.gpu, policy.idx, policy.xpu};
}

/// The ContextVar that `device_policy` sets to None or to a policy's fields. The reference is never
/// released.
nb::handle override_variable;

std::optional<DevicePolicy> current_override() {
  const nb::error_scope pending;
  // PyContextVar_Get is not in the stable ABI.
  const nb::object value = nb::steal(PyObject_CallMethod(override_variable.ptr(), "get", nullptr));
  Fields fields;
  if (!value || !nb::try_cast(value, fields)) return std::nullopt;
  return policy_of(fields);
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

Workload to_workload(nb::handle given) {
  Workload workload;
  if (!given.is_none()) {
    for (const nb::handle path : call_python(load_own_module("_target").attr("all_encoded"), given))
      workload.required.push_back(to_path(nb::borrow<nb::bytes>(path)));
    return workload;
  }
  const nb::object modules = import_module("sys").attr("modules");
  for (const char* name : {"torch", "jax", "tensorflow", "cupy", "onnxruntime"}) {
    if (!modules.attr("get")(name).is_none()) workload.imported.emplace_back(name);
  }
  return workload;
}

std::string to_device_name(nb::handle given) {
  if (int ordinal = 0; nb::try_cast(given, ordinal)) return "gpu:" + std::to_string(ordinal);
  if (nb::hasattr(given, "type") && nb::hasattr(given, "index")) return to_text(given);
  return argument<std::string>(given, "a device must be a name like 'cuda:0', or its ordinal");
}

void bind_policy(nb::module_& module) {
  define(module, "use_policy_override", [](nb::object variable) {
    if (variable.is(override_variable)) return;
    override_variable = variable.release();
    set_device_policy_hook(read_override);
  });
  define(module, "get_device_policy", [] { return fields_of(get_device_policy()); });
  define(module, "set_device_policy", [](const Fields& fields) { set_device_policy(policy_of(fields)); });
  define(module, "parse_device",
         [](nb::handle device) { return fields_of(parse_device_policy(to_device_name(device))); });
  define(module, "describe_policy", [](const Fields& fields) { return to_string(policy_of(fields)); });
  define(module, "device_policy_variables", [] { return to_python(device_policy_variables()); });
  define(module, "restart_device_policy", [] { restart_device_policy(); });
  define(module, "local_rank", &local_rank);
  define(module, "resolve_device", [](const Fields& fields, nb::handle code) {
    const Workload workload = to_workload(code);
    const Placement placement = blocking_for(workload, [&](const Options& options) {
      return resolve_device(policy_of(fields), options, workload);
    });
    return std::pair(placement.devices.front(), to_warnings(placement.warnings, placement.shortfall));
  });
}

}  // namespace gpudibs::python
