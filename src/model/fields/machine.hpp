#pragma once

#include "gpudibs/claim.hpp"
#include "gpudibs/status.hpp"
#include "model/fields/field.hpp"
#include "model/machine.hpp"

// The fields that devices, decisions on requests, and a machine's status have in JSON and in Python.
namespace gpudibs {

ValueClass list_fields(MaybeConst<Memory> auto& memory, const auto& field) {
  field("total", memory.total);
  field("free", memory.free);
  field("used", memory.used);
  field("reserved", memory.reserved);
  field("cache", memory.cache);
  field("unified", memory.unified);
  return {"Memory", "A device's memory, in bytes.", "total free used reserved"};
}

ValueClass list_fields(MaybeConst<Process> auto& process, const auto& field) {
  field("pid", process.pid);
  field("type", process.kind);
  field("memory", process.memory);
  field("name", process.name, Trait::status_only);
  field("user", process.user, Trait::status_only);
  field("command", process.command, Trait::status_only);
  field("started", process.started, Trait::status_only);
  field("claim", process.claim, Trait::status_only);
  return {"Process", "A process on a device.", "pid name memory"};
}

ValueClass list_fields(MaybeConst<Link> auto& link, const auto& field) {
  field("peer", link.peer, Trait::required);
  field("nvlinks", link.nvlinks);
  field("nvswitch", link.nvswitch);
  field("pcie", link.pcie);
  field("weight", link.weight);
  field("bandwidth", link.bandwidth);
  return {"Link", "How a GPU is connected to the GPU whose index is `peer`."};
}

ValueClass list_fields(MaybeConst<Problem> auto& problem, const auto& field) {
  field("cause", problem.cause, Trait::required);
  field("remedy", problem.remedy);
  return {"Problem", "What is wrong, and the next step. Python has both in one string."};
}

/// Lists the fields that identify a device. Every JSON or Python object about a single device has them.
void list_identity(MaybeConst<Device> auto& device, const auto& field) {
  field("index", device.index);
  field("slice", not_read(device.slice));
  field("ordinal", not_read(device.visibility.ordinal));
  field("uuid", device.uuid);
  field("device", device_string(device));
  field("name", device.name);
}

ValueClass list_fields(MaybeConst<Device> auto& device, const auto& field) {
  list_identity(device, field);
  field("gpu_instance", device.slice.value_or(Slice{}).gpu_instance);
  field("compute_instance", device.slice.value_or(Slice{}).compute_instance);
  field("vendor", device.vendor);
  field("pci_bus_id", device.pci_bus_id);
  field("compute_capability", device.compute_capability);
  field("gfx", device.hardware.gfx);
  field("multiprocessors", device.hardware.multiprocessors);
  field("clock", device.hardware.clock);
  field("memory_clock", device.hardware.memory_clock);
  field("bus_width", device.hardware.bus_width);
  field("integrated", device.hardware.integrated);
  field("memory", device.memory);
  field("utilization", device.utilization);
  field("power", device.power);
  field("power_limit", device.power_limit);
  field("temperature", device.temperature);
  field("compute_mode", device.compute_mode);
  field("mps_server", device.mps_server);
  field("display", device.display);
  field("accessible", device.accessible);
  field("visible", not_read(device.visibility.visible));
  field("mig", device.mig);
  field("reserved", device.reserved, Trait::status_only);
  field("problems", device.problems);
  field("remedy", device.remedy);
  field("warnings", device.warnings);
  field("processes", device.processes);
  field("links", device.links);
  field("slices", not_read(device.slices));
  return {"Device", "A GPU or a MIG slice, with its readings.", "index device name"};
}

ValueClass list_fields(MaybeConst<Driver> auto& driver, const auto& field) {
  field("version", driver.version);
  field("cuda", driver.cuda);
  return {"Driver", "The GPU driver's version, and the newest CUDA that it supports."};
}

ValueClass list_fields(const Picked& picked, const auto& field) {
  list_identity(picked.device, field);
  field("detail", picked.detail);
  return {"Picked", "A device that was picked.", "index device detail"};
}

ValueClass list_fields(const PassedOver& passed_over, const auto& field) {
  list_identity(passed_over.device, field);
  field("reason", passed_over.reason);
  field("detail", passed_over.detail);
  return {"PassedOver", "A device that was not picked, and why.", "index reason detail"};
}

ValueClass list_fields(const Decision& decision, const auto& field) {
  field("picked", decision.picked);
  field("passed_over", decision.passed_over);
  field("summary", decision.summary);
  field("warnings", decision.warnings);
  return {"Decision", "The answer to a request: the devices picked, and why each other one was not."};
}

ValueClass list_fields(const Hold& hold, const auto& field) {
  field("id", hold.id);
  field("decision", hold.decision, Trait::inlined);
  return {"Hold", "GPUs that stay claimed after the caller has ended, until their time is up or `release`."};
}

ValueClass list_fields(MaybeConst<HeldGpu> auto& gpu, const auto& field) {
  field("index", gpu.index);
  field("slice", gpu.slice);
  field("uuid", gpu.uuid);
  field("memory", gpu.memory);
  field("pids", gpu.pids);
  field("outsiders", gpu.outsiders);
  return {"HeldGpu", "One GPU of a claim. `memory` is the bytes promised, and is absent for a whole GPU."};
}

void list_owner(MaybeConst<Owner> auto& owner, const auto& field) {
  field("user", owner.user);
  field("command", owner.command);
  field("label", owner.label);
  field("pid", owner.pid);
}

ValueClass list_fields(MaybeConst<ClaimStatus> auto& claim, const auto& field) {
  field("id", claim.id);
  field("kind", claim.kind);
  list_owner(claim.owner, field);
  field("since", claim.since);
  field("until", claim.until);
  field("parent", claim.parent);
  field("per_gpu", claim.per_gpu);
  field("yields", claim.yields);
  field("idle_since", claim.idle_since);
  field("gpus", claim.gpus);
  return {"ClaimStatus", "A claim of any user. Its times are Unix times."};
}

ValueClass list_fields(MaybeConst<WaiterStatus> auto& waiter, const auto& field) {
  list_owner(waiter.owner, field);
  field("since", waiter.since);
  field("count", waiter.count);
  field("wants", waiter.wants);
  field("yields", waiter.yields);
  field("kept", waiter.kept);
  field("reason", waiter.reason);
  field("starts_by", waiter.starts_by);
  return {"WaiterStatus", "A place in the queue. Nobody behind it may start on the GPUs in `kept`."};
}

ValueClass list_fields(MaybeConst<Status> auto& status, const auto& field) {
  field("format", std::string(snapshot_format));
  field("version", snapshot_version);
  field("origin", not_read(status.machine.origin));
  field("indices_guessed", status.machine.indices_guessed);
  field("driver", status.machine.driver);
  field("devices", status.machine.devices, Trait::required);
  field("host", status.host, Trait::status_only);
  field("time", status.time, Trait::status_only);
  field("claims", status.claims, Trait::status_only);
  field("queue", status.queue, Trait::status_only);
  field("warnings", status.machine.warnings, Trait::status_only);
  field("next_pick", not_read(status.next_pick), Trait::python_only);
  return {"Status", "A machine. `devices` is by index, and includes those that the mask hides.",
          "host devices claims queue"};
}

ValueClass list_fields(const HostStatus& host, const auto& field) {
  field("name", host.name);
  field("error", unless_empty(host.error));
  field("status", host.status, Trait::inlined);
  return {"HostStatus", "Another host's status, or the error that prevented it."};
}

}  // namespace gpudibs
