#include "values.hpp"

#include <initializer_list>

#include "bindings.hpp"

namespace gpudibs::python {
namespace {

struct Field {
  template <class Value>
  Field(const char* field_name, const Value& field_value) : name(field_name), value(to_python(field_value)) {}

  const char* name;
  nb::object value;
};

nb::dict to_fields(std::initializer_list<Field> fields) {
  nb::dict dict;
  for (const Field& field : fields) dict[field.name] = field.value;
  return dict;
}

/// An instance of a class of gpudibs._results, with its own fields and any that it shares with other classes.
nb::object make_value(const char* class_name, std::initializer_list<Field> own, const nb::dict& shared = {}) {
  // Kept for good, since nothing can be imported while the interpreter exits.
  static nb::handle classes;
  if (!classes.is_valid()) classes = load_own_module("_results").release();
  nb::dict fields = to_fields(own);
  fields.update(shared);
  return call_python(classes.attr(class_name).attr("_from_fields"), fields);
}

nb::dict identity_fields(const Device& device) {
  return to_fields({{"index", device.index},
                    {"slice", device.slice},
                    {"ordinal", device.visibility.ordinal},
                    {"uuid", device.uuid},
                    {"device", device_string(device)},
                    {"name", device.name}});
}

nb::dict owner_fields(const Owner& owner) {
  return to_fields(
      {{"user", owner.user}, {"command", owner.command}, {"label", owner.label}, {"pid", owner.pid}});
}

}  // namespace

nb::object to_python(std::string_view text) {
  nb::object decoded =
      nb::steal(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
  if (!decoded.is_valid()) throw nb::python_error();
  return decoded;
}

nb::object to_python(Time time) {
  return to_python(Seconds(time.time_since_epoch()).count());
}

nb::object to_python(Capability capability) {
  return to_python(to_string(capability));
}

nb::object to_python(const Slice& slice) {
  return to_python(slice.number);
}

nb::object to_python(const Environment& variables) {
  nb::dict dict;
  for (const auto& [name, value] : variables) dict[name.c_str()] = value;
  return dict;
}

nb::object to_python(const Error& error, nb::handle type) {
  nb::object exception = type(to_python(std::string_view(error.what())));
  exception.attr("cause") = to_python(error.cause());
  if (!error.remedy().empty()) exception.attr("remedy") = to_python(error.remedy());
  return exception;
}

nb::object to_python(const Memory& memory) {
  return make_value("Memory", {{"total", memory.total},
                               {"free", memory.free},
                               {"used", memory.used},
                               {"reserved", memory.reserved},
                               {"cache", memory.cache},
                               {"unified", memory.unified}});
}

nb::object to_python(const Problem& problem) {
  return to_python(to_string(problem));
}

nb::object to_python(const Process& process) {
  return make_value("Process", {{"pid", process.pid},
                                {"type", process.kind},
                                {"memory", process.memory},
                                {"name", process.name},
                                {"user", process.user},
                                {"command", process.command},
                                {"started", process.started},
                                {"claim", process.claim}});
}

nb::object to_python(const Device& device) {
  return make_value("Device",
                    {{"vendor", device.vendor},
                     {"pci_bus_id", device.pci_bus_id},
                     {"compute_capability", device.compute_capability},
                     {"memory", device.memory},
                     {"utilization", device.utilization},
                     {"power", device.power},
                     {"power_limit", device.power_limit},
                     {"temperature", device.temperature},
                     {"compute_mode", device.compute_mode},
                     {"reserved", device.reserved},
                     {"problems", device.problems},
                     {"warnings", device.warnings},
                     {"processes", device.processes},
                     {"visible", device.visibility.visible},
                     {"slices", device.slices}},
                    identity_fields(device));
}

nb::object to_python(const Picked& picked) {
  return make_value("Picked", {{"detail", picked.detail}}, identity_fields(picked.device));
}

nb::object to_python(const PassedOver& passed_over) {
  return make_value("PassedOver", {{"reason", passed_over.reason}, {"detail", passed_over.detail}},
                    identity_fields(passed_over.device));
}

nb::object to_python(const Decision& decision) {
  // A saved machine can lack the UUIDs that the variables need. That is an error only to one who reads `env`.
  Environment variables;
  std::vector<std::string> env_error;
  try {
    variables = environment(decision);
  } catch (const InputError& error) {
    env_error = {error.what(), error.cause(), error.remedy()};
  }
  return make_value("Decision", {{"picked", decision.picked},
                                 {"passed_over", decision.passed_over},
                                 {"warnings", decision.warnings},
                                 {"_env", variables},
                                 {"_env_error", env_error},
                                 {"_ok", static_cast<bool>(decision)},
                                 {"_summary", decision.summary},
                                 {"_text", explain(decision)}});
}

nb::object to_python(const Hold& hold) {
  return make_value("Hold", {{"id", hold.id}, {"decision", hold.decision}});
}

nb::object to_python(const HeldGpu& gpu) {
  return make_value("HeldGpu", {{"index", gpu.index},
                                {"slice", gpu.slice},
                                {"uuid", gpu.uuid},
                                {"memory", gpu.memory},
                                {"pids", gpu.pids},
                                {"outsiders", gpu.outsiders}});
}

nb::object to_python(const ClaimStatus& claim) {
  return make_value("ClaimStatus",
                    {{"id", claim.id},
                     {"kind", claim.kind},
                     {"since", claim.since},
                     {"until", claim.until},
                     {"parent", claim.parent},
                     {"per_gpu", claim.per_gpu},
                     {"yields", claim.yields},
                     {"idle_since", claim.idle_since},
                     {"gpus", claim.gpus}},
                    owner_fields(claim.owner));
}

nb::object to_python(const WaiterStatus& waiter) {
  return make_value("WaiterStatus",
                    {{"since", waiter.since},
                     {"count", waiter.count},
                     {"wants", waiter.wants},
                     {"yields", waiter.yields},
                     {"kept", waiter.kept},
                     {"reason", waiter.reason}},
                    owner_fields(waiter.owner));
}

nb::object to_python(const Status& status) {
  return make_value("Status", {{"devices", status.machine.devices},
                               {"claims", status.claims},
                               {"queue", status.queue},
                               {"warnings", status.machine.warnings},
                               {"next_pick", status.next_pick},
                               {"host", status.host}});
}

nb::object to_python(const HostStatus& host) {
  return make_value("HostStatus", {{"name", host.name},
                                   {"status", host.status},
                                   {"error", host.status ? std::nullopt : std::optional(host.error)}});
}

nb::object to_python(const UserUsage& usage) {
  return make_value("UserUsage", {{"user", usage.user},
                                  {"gpu_seconds", usage.gpu_time.count()},
                                  {"idle_gpu_seconds", usage.idle_gpu_time.count()},
                                  {"claims", usage.claims},
                                  {"wait_seconds", usage.waited.count()},
                                  {"longest_wait_seconds", usage.longest_wait.count()}});
}

nb::object to_python(const Finding& finding) {
  const std::optional<std::string> remedy =
      finding.remedy.empty() ? std::nullopt : std::optional(finding.remedy);
  return make_value("Finding", {{"area", finding.area},
                                {"severity", finding.severity},
                                {"evidence", finding.evidence},
                                {"remedy", remedy}});
}

}  // namespace gpudibs::python
