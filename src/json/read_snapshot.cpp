#include "json/read_snapshot.hpp"

#include "base/format.hpp"
#include "json/values.hpp"
#include "model/machine.hpp"
#include "model/saved_machine.hpp"

namespace gpudibs::json {
namespace {

constexpr std::string_view writer = "gpudibs snapshot";

/// Counts a document's entries of one sort. Three bytes of JSON can make an entry of a hundred, so the limit
/// on a file's size is not enough.
struct Limit {
  std::string_view noun;
  std::size_t most;
  std::size_t count = 0;

  template <class Item>
  Item& add_to(std::vector<Item>& items) {
    if (++count > most) throw InputError(text::format("it has more than {} {}, the limit", most, noun));
    return items.emplace_back();
  }
};

struct Limits {
  Limit devices{"devices", max_devices};
  Limit links{"links", max_devices * max_devices};
  Limit others{"processes, problems, claims and waiters", 100'000};
};

Schema process_schema(Process& process) {
  return object({{"pid", integer(process.pid)},
                 {"type", one_of(process.kind, process_kind_names)},
                 {"memory", bytes(process.memory)},
                 {"name", string(process.name)},
                 {"user", string(process.user)},
                 {"command", ignorable(string(process.command))},
                 {"started", ignorable(timestamp(process.started))},
                 {"claim", ignorable(string(process.claim))}});
}

Schema link_schema(Link& link) {
  return required(object({{"peer", required(integer(link.peer))},
                          {"nvlinks", integer(link.nvlinks)},
                          {"nvswitch", boolean(link.nvswitch)},
                          {"pcie", one_of(link.pcie, pcie_path_names)},
                          {"weight", integer(link.weight)},
                          {"bandwidth", integer(link.bandwidth)}}));
}

Schema warning_schema(Problem& warning) {
  return required(object({{"cause", required(string(warning.cause))}, {"remedy", string(warning.remedy)}}));
}

Schema device_schema(Device& device, Limits& limits) {
  Hardware& hardware = device.hardware;
  Memory& memory = device.memory;
  return required(object({
      {"index", integer(device.index)},
      {"uuid", string(device.uuid)},
      {"vendor", one_of(device.vendor, vendor_names)},
      {"name", string(device.name)},
      {"pci_bus_id", string(device.pci_bus_id)},
      {"compute_capability", parsed(device.compute_capability, parse_capability)},
      {"multiprocessors", integer(hardware.multiprocessors)},
      {"clock", integer(hardware.clock)},
      {"memory_clock", integer(hardware.memory_clock)},
      {"bus_width", integer(hardware.bus_width)},
      {"gfx", string(hardware.gfx)},
      {"integrated", boolean(hardware.integrated)},
      {"memory", object({{"total", bytes(memory.total)},
                         {"free", bytes(memory.free)},
                         {"used", bytes(memory.used)},
                         {"reserved", bytes(memory.reserved)},
                         {"cache", bytes(memory.cache)},
                         {"unified", boolean(memory.unified)}})},
      {"utilization", number(device.utilization)},
      {"power", number(device.power)},
      {"power_limit", number(device.power_limit)},
      {"temperature", number(device.temperature)},
      {"compute_mode", one_of(device.compute_mode, compute_mode_names)},
      {"reserved", ignorable(string(device.reserved))},
      {"mps_server", boolean(device.mps_server)},
      {"display", boolean(device.display)},
      {"accessible", boolean(device.accessible)},
      {"mig", boolean(device.mig)},
      {"problems", list([&] { return string(limits.others.add_to(device.problems) = "unknown fault"); })},
      {"warnings", list([&] { return warning_schema(limits.others.add_to(device.warnings)); })},
      {"processes", list([&] { return process_schema(limits.others.add_to(device.processes)); })},
      {"links", list([&] { return link_schema(limits.links.add_to(device.links)); })},
  }));
}

Schema add_slice(Device& gpu, Limits& limits) {
  Device& device = limits.devices.add_to(gpu.slices);
  Slice& slice = device.slice.emplace(Slice{.number = static_cast<int>(gpu.slices.size()) - 1});
  Schema schema = device_schema(device, limits);
  schema.members.insert(schema.members.end(), {{"slice", integer(slice.number)},
                                               {"gpu_instance", integer(slice.gpu_instance)},
                                               {"compute_instance", integer(slice.compute_instance)}});
  return schema;
}

Schema add_gpu(Machine& machine, Limits& limits) {
  Device& gpu = limits.devices.add_to(machine.devices);
  gpu.index = static_cast<int>(machine.devices.size()) - 1;
  Schema schema = device_schema(gpu, limits);
  schema.members.push_back({"slices", list([&] { return add_slice(gpu, limits); })});
  return schema;
}

Schema held_gpu_schema(HeldGpu& gpu, Limits& limits) {
  const auto to_slice = [](const Scalar& value) {
    const std::optional<int> number = to_whole<int>(value, 0x1p31);
    return number ? std::optional(Slice{*number}) : std::nullopt;
  };
  Schema pids =
      list([&] { return integer(limits.others.add_to(gpu.pids ? *gpu.pids : gpu.pids.emplace())); });
  pids.on_open = [&] { gpu.pids.emplace(); };  // an empty list says more than null does
  return object({{"index", integer(gpu.index)},
                 {"slice", scalar(gpu.slice, "a whole number from 0", to_slice)},
                 {"uuid", string(gpu.uuid)},
                 {"memory", bytes(gpu.memory)},
                 {"pids", pids},
                 {"outsiders", bytes(gpu.outsiders)}});
}

Schema claim_schema(ClaimStatus& claim, Limits& limits) {
  // A kind that a later release adds counts as a job, as it does in a claim record.
  const auto parse_kind = [](std::string_view name) {
    return claim_kind_names.find(text::lower(name)).value_or(ClaimKind::job);
  };
  return object({{"id", string(claim.id)},
                 {"kind", parsed(claim.kind, parse_kind)},
                 {"user", string(claim.owner.user)},
                 {"command", string(claim.owner.command)},
                 {"label", string(claim.owner.label)},
                 {"pid", integer(claim.owner.pid)},
                 {"idle_since", timestamp(claim.idle_since)},
                 {"since", timestamp(claim.since)},
                 {"until", timestamp(claim.until)},
                 {"parent", string(claim.parent)},
                 {"per_gpu", integer(claim.per_gpu)},
                 {"yields", boolean(claim.yields)},
                 {"gpus", list([&] { return held_gpu_schema(limits.others.add_to(claim.gpus), limits); })}});
}

Schema waiter_schema(WaiterStatus& waiter, Limits& limits) {
  return object({{"user", string(waiter.owner.user)},
                 {"command", string(waiter.owner.command)},
                 {"label", string(waiter.owner.label)},
                 {"pid", integer(waiter.owner.pid)},
                 {"since", timestamp(waiter.since)},
                 {"count", integer(waiter.count)},
                 {"wants", string(waiter.wants)},
                 {"yields", boolean(waiter.yields)},
                 {"kept", list([&] { return held_gpu_schema(limits.others.add_to(waiter.kept), limits); })},
                 {"reason", string(waiter.reason)}});
}

/// A pass of its own, since these keys may come last, and another format's values are not ours to judge.
void check_format(std::string_view text) {
  std::string format;
  std::optional<Scalar> version;
  const auto as_it_is = [](const Scalar& value) { return std::optional(value); };
  read(text, object({{"format", word(format)}, {"version", scalar(version, "a number from 1", as_it_is)}}),
       writer);
  if (text::lower(format) != snapshot_format) {
    if (text::contains(text, R"("query_time")"))
      throw InputError("this is gpustat's JSON, which is not read", "Save the output of `gpudibs snapshot`");
    throw InputError(text::format(R"(this JSON has no "format": "{}")", snapshot_format),
                     "Save the output of `gpudibs snapshot`");
  }
  const int number = to_whole<int>(version.value_or(nullptr), 0x1p31).value_or(0);
  if (number < 1)
    throw InputError("version must be a number from 1, not " + text::quote(version.value_or(nullptr).dump()));
  if (number > snapshot_version) {
    throw InputError(text::format("this snapshot has version {}, and this gpudibs reads up to {}", number,
                                  snapshot_version),
                     "Upgrade gpudibs");
  }
}

}  // namespace

ProbeResult read_snapshot(std::string_view text) {
  if (const std::size_t end = text.rfind('}'); end != std::string_view::npos) text = text.substr(0, end + 1);
  check_format(text);

  ProbeResult result;
  Machine& machine = result.machine;
  SavedStatus& saved = result.saved;
  Limits limits;
  read(text,
       object({{"driver",
                object({{"version", word(machine.driver.version)}, {"cuda", word(machine.driver.cuda)}})},
               {"devices", required(list([&] { return add_gpu(machine, limits); }))},
               {"indices_guessed", boolean(machine.indices_guessed)},
               // Only a status has these. In a snapshot written by hand they may mean something else.
               {"time", ignorable(timestamp(saved.time))},
               {"host", ignorable(string(saved.host))},
               {"warnings",
                ignorable(list([&] { return ignorable(string(limits.others.add_to(saved.warnings))); }))},
               {"claims",
                ignorable(list([&] { return claim_schema(limits.others.add_to(saved.claims), limits); }))},
               {"queue",
                ignorable(list([&] { return waiter_schema(limits.others.add_to(saved.queue), limits); }))}}),
       writer);
  finish_saved_machine(machine);
  if (machine.indices_guessed)
    result.warn(Warning::Area::source, {"this snapshot's indices were guessed, so only the UUID is certain"});
  return result;
}

}  // namespace gpudibs::json
