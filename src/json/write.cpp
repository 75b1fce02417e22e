#include "gpudibs/json.hpp"

#include "json/writer.hpp"
#include "model/machine.hpp"

namespace gpudibs {
namespace {

enum class Privacy : std::uint8_t { no_names, with_names };

template <class Value>
Json name_or_null(const std::optional<Value>& value) {
  return value ? Json(to_string(*value)) : Json();
}

/// 26, not 26.0.
Json reading(const std::optional<double>& value) {
  const bool whole = value && *value == std::floor(*value) && std::abs(*value) < 1e15;
  return whole ? Json(static_cast<long long>(*value)) : or_null(value);
}

Json identity(const Device& device) {
  Json json{{"index", device.index}};
  if (device.slice) json["slice"] = device.slice->number;
  json["uuid"] = or_null(device.uuid);
  return json;
}

Json describe(const Process& process, Privacy privacy) {
  Json json{
      {"pid", or_null(process.pid)}, {"type", to_string(process.kind)}, {"memory", or_null(process.memory)}};
  if (privacy == Privacy::with_names)
    json.update({{"name", or_null(process.name)},
                 {"user", or_null(process.user)},
                 {"command", or_null(process.command)},
                 {"started", time_or_null(process.started)},
                 {"claim", or_null(process.claim)}});
  return json;
}

Json describe(const Link& link) {
  return {{"peer", link.peer},
          {"nvlinks", link.nvlinks},
          {"nvswitch", link.nvswitch},
          {"pcie", name_or_null(link.pcie)},
          {"weight", or_null(link.weight)},
          {"bandwidth", or_null(link.bandwidth)}};
}

Json describe(const Problem& problem) {
  return {{"cause", problem.cause}, {"remedy", problem.remedy}};
}

Json describe(const Device& device, Privacy privacy) {
  const Memory& memory = device.memory;
  Json json = identity(device);
  if (device.slice) {
    json.update({{"gpu_instance", or_null(device.slice->gpu_instance)},
                 {"compute_instance", or_null(device.slice->compute_instance)}});
  }
  json.update({
      {"vendor", to_string(device.vendor)},
      {"name", or_null(device.name)},
      {"pci_bus_id", or_null(device.pci_bus_id)},
      {"compute_capability", name_or_null(device.compute_capability)},
      {"gfx", or_null(device.hardware.gfx)},
      {"multiprocessors", or_null(device.hardware.multiprocessors)},
      {"clock", or_null(device.hardware.clock)},
      {"memory_clock", or_null(device.hardware.memory_clock)},
      {"bus_width", or_null(device.hardware.bus_width)},
      {"integrated", device.hardware.integrated},
      {"memory",
       {{"total", or_null(memory.total)},
        {"free", or_null(memory.free)},
        {"used", or_null(memory.used)},
        {"reserved", or_null(memory.reserved)},
        {"cache", or_null(memory.cache)},
        {"unified", memory.unified}}},
      {"utilization", reading(device.utilization)},
      {"power", reading(device.power)},
      {"power_limit", reading(device.power_limit)},
      {"temperature", reading(device.temperature)},
      {"compute_mode", name_or_null(device.compute_mode)},
      {"mps_server", device.mps_server},
      {"display", or_null(device.display)},
      {"accessible", device.accessible},
      {"visible", device.visibility.visible},
      {"ordinal", or_null(device.visibility.ordinal)},
      {"mig", device.mig},
      {"problems", device.problems},
      {"warnings", json_list(device.warnings, [](const Problem& one) { return describe(one); })},
      {"processes", json_list(device.processes, [&](const Process& one) { return describe(one, privacy); })},
      {"links", json_list(device.links, [](const Link& one) { return describe(one); })},
      {"slices", json_list(device.slices, [&](const Device& one) { return describe(one, privacy); })},
  });
  if (privacy == Privacy::with_names) json["reserved"] = or_null(device.reserved);
  return json;
}

Json describe(const Machine& machine, Privacy privacy) {
  return {{"format", snapshot_format},
          {"version", snapshot_version},
          {"origin", to_string(machine.origin)},
          {"indices_guessed", machine.indices_guessed},
          {"driver", {{"version", or_null(machine.driver.version)}, {"cuda", or_null(machine.driver.cuda)}}},
          {"devices", json_list(machine.devices, [&](const Device& one) { return describe(one, privacy); })}};
}

Json describe(const Decision& decision) {
  const auto picked = [](const Picked& one) {
    Json json = identity(one.device);
    json.update({{"ordinal", or_null(one.device.visibility.ordinal)},
                 {"device", or_null(device_string(one.device))},
                 {"name", or_null(one.device.name)},
                 {"detail", one.detail}});
    return json;
  };
  const auto passed_over = [](const PassedOver& one) {
    Json json = identity(one.device);
    json.update({{"reason", to_string(one.reason)}, {"detail", one.detail}});
    return json;
  };
  return {{"picked", json_list(decision.picked, picked)},
          {"passed_over", json_list(decision.passed_over, passed_over)},
          {"summary", decision.summary},
          {"warnings", decision.warnings}};
}

Json describe(const Owner& owner, Time since) {
  return {{"user", owner.user},
          {"command", owner.command},
          {"label", or_null(owner.label)},
          {"pid", or_null(owner.pid)},
          {"since", unix_time(since)}};
}

Json held_gpu(const HeldGpu& gpu) {
  Json json{{"index", or_null(gpu.index)}, {"uuid", or_null(gpu.uuid)}, {"memory", or_null(gpu.memory)}};
  if (gpu.slice) json["slice"] = gpu.slice->number;
  json.update({{"pids", or_null(gpu.pids)}, {"outsiders", gpu.outsiders}});
  return json;
}

Json describe(const ClaimStatus& claim) {
  Json json{{"id", claim.id}, {"kind", to_string(claim.kind)}};
  json.update(describe(claim.owner, claim.since));
  json.update({{"until", time_or_null(claim.until)},
               {"parent", or_null(claim.parent)},
               {"per_gpu", or_null(claim.per_gpu)},
               {"yields", claim.yields},
               {"idle_since", time_or_null(claim.idle_since)},
               {"gpus", json_list(claim.gpus, held_gpu)}});
  return json;
}

template <class Value>
Json names(const std::vector<Value>& values) {
  return json_list(values, [](const Value& one) { return to_string(one); });
}

Json describe(const Toolkit& toolkit) {
  return {{"root", toolkit.root},
          {"nvcc", toolkit.nvcc},
          {"version", toolkit.version},
          {"found_by", toolkit.found_by},
          {"host_compiler", toolkit.host_compiler},
          {"include_dirs", toolkit.include_dirs},
          {"library_dirs", toolkit.library_dirs},
          {"capabilities", names(toolkit.capabilities)}};
}

Json describe(const CheckReport& report) {
  const auto images = [](const Images& one) {
    return Json{{"kind", to_string(one.kind)},
                {"architecture", to_string(one.architecture)},
                {"placing", to_string(one.placing)},
                {"stub", one.stub},
                {"count", one.count}};
  };
  const auto file = [&](const CheckedFile& one) {
    return Json{{"name", one.name}, {"images", json_list(one.images, images)}};
  };
  const auto gpu = [](const CheckedGpu& one) {
    return Json{{"index", or_null(one.index)},
                {"name", or_null(one.name)},
                {"compute_capability", name_or_null(one.compute_capability)},
                {"verdict", to_string(one.fit)},
                {"detail", one.detail}};
  };
  return {{"target", report.target},
          {"ok", report.ok()},
          {"load",
           {{"verdict", to_string(report.load.verdict)},
            {"detail", report.load.detail},
            {"remedy", report.load.remedy.empty() ? Json() : Json(report.load.remedy)}}},
          {"gpus", json_list(report.gpus, gpu)},
          {"files", json_list(report.files, file)},
          {"build_reason", or_null(report.build_reason)},
          {"built_for_torch", or_null(report.built_for_torch)},
          {"missing_cpu_features", report.missing_cpu_features},
          {"warnings", report.warnings}};
}

Json describe(const WaiterStatus& waiter) {
  Json json = describe(waiter.owner, waiter.since);
  json.update({{"count", waiter.count},
               {"wants", waiter.wants},
               {"yields", waiter.yields},
               {"kept", json_list(waiter.kept, held_gpu)},
               {"reason", waiter.reason}});
  return json;
}

}  // namespace

std::string to_json(const Machine& machine, int indent) {
  return dump(describe(machine, Privacy::no_names), indent);
}

std::string to_json(const Decision& decision, int indent) {
  return dump(describe(decision), indent);
}

namespace {

Json status_json(const Status& status) {
  Json json = describe(status.machine, Privacy::with_names);
  json["host"] = or_null(status.host);
  json["time"] = unix_time(status.time);
  json["claims"] = json_list(status.claims, [](const ClaimStatus& one) { return describe(one); });
  json["queue"] = json_list(status.queue, [](const WaiterStatus& one) { return describe(one); });
  json["warnings"] = status.machine.warnings;
  return json;
}

}  // namespace

std::string to_json(const Status& status, int indent) {
  return dump(status_json(status), indent);
}

std::string to_json(const std::vector<HostStatus>& hosts, int indent) {
  const auto one = [](const HostStatus& host) {
    Json json{{"name", host.name}, {"error", unless_empty(host.error)}};
    if (host.status) json.update(status_json(*host.status));
    return json;
  };
  return dump({{"hosts", json_list(hosts, one)}}, indent);
}

std::string to_json(const Usage& usage, int indent) {
  const auto one = [](const UserUsage& user) {
    return Json{{"user", user.user},
                {"gpu_seconds", user.gpu_time.count()},
                {"idle_gpu_seconds", user.idle_gpu_time.count()},
                {"claims", user.claims},
                {"wait_seconds", user.waited.count()},
                {"longest_wait_seconds", user.longest_wait.count()}};
  };
  return dump({{"since", time_or_null(usage.since)},
               {"users", json_list(usage.users, one)},
               {"warnings", usage.warnings}},
              indent);
}

std::string to_json(const PressureReport& report, int indent) {
  const auto describe_one = [](const GpuPressure& one) {
    const std::optional<MemoryInfo>& memory = one.memory;
    Json json = identity(one.device);
    json.update({{"ordinal", or_null(one.device.visibility.ordinal)},
                 {"name", or_null(one.device.name)},
                 {"free", memory ? Json(memory->free_bytes) : Json()},
                 {"total", memory ? Json(memory->total_bytes) : Json()},
                 {"free_ratio", memory ? Json(memory->free_ratio()) : Json()},
                 {"under_pressure", one.under_pressure},
                 {"problems", one.device.problems},
                 {"processes", json_list(one.device.processes, [](const Process& user) {
                    return describe(user, Privacy::with_names);
                  })}});
    return json;
  };
  return dump({{"time", unix_time(report.time)},
               {"devices", json_list(report.gpus, describe_one)},
               {"warnings", report.warnings}},
              indent);
}

std::string to_json(const std::vector<Feature>& features, int indent) {
  const auto describe_one = [](const Feature& one) {
    return Json{{"name", one.name}, {"enabled", one.enabled}, {"detail", one.detail}};
  };
  return dump({{"features", json_list(features, describe_one)}}, indent);
}

std::string to_json(const BuildPlan& plan, int indent) {
  return dump({{"cuda", plan.cuda},
               {"reason", plan.reason},
               {"toolkit", plan.toolkit ? describe(*plan.toolkit) : Json()},
               {"architectures", names(plan.architectures)},
               {"defines", plan.defines},
               {"compile_flags", plan.compile_flags},
               {"nvcc_flags", plan.nvcc_flags},
               {"link_flags", plan.link_flags},
               {"warnings", plan.warnings},
               {"feature_source", feature_source(plan)}},
              indent);
}

std::string to_json(const std::vector<CheckReport>& reports, int indent) {
  return dump({{"targets", json_list(reports, [](const CheckReport& one) { return describe(one); })}},
              indent);
}

std::string to_json(const std::vector<Finding>& findings, int indent) {
  const auto describe_one = [](const Finding& one) {
    return Json{{"area", one.area},
                {"severity", to_string(one.severity)},
                {"evidence", one.evidence},
                {"remedy", one.remedy.empty() ? Json() : Json(one.remedy)}};
  };
  return dump({{"findings", json_list(findings, describe_one)}}, indent);
}

// A job at a time: as one tree, a million of them would take gigabytes.
std::string to_json(const Hold& hold, int indent) {
  Json json{{"id", hold.id}};
  json.update(describe(hold.decision));
  return dump(json, indent);
}

}  // namespace gpudibs
