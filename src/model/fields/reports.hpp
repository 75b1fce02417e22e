#pragma once

#include "gpudibs/build.hpp"
#include "gpudibs/features.hpp"
#include "gpudibs/pressure.hpp"
#include "gpudibs/usage.hpp"
#include "model/fields/machine.hpp"

// The JSON and Python fields reported by `usage`, `pressure`, `features`, `build-plan`, `check` and `doctor`.
namespace gpudibs {

ValueClass list_fields(const UserUsage& usage, const auto& field) {
  field("user", usage.user);
  field("gpu_seconds", usage.gpu_time);
  field("idle_gpu_seconds", usage.idle_gpu_time);
  field("claims", usage.claims);
  field("wait_seconds", usage.waited);
  field("longest_wait_seconds", usage.longest_wait);
  return {"UserUsage", "One user's sums from the usage log. A share counts as its fraction of a GPU."};
}

ValueClass list_fields(const Usage& usage, const auto& field) {
  field("since", usage.since);
  field("users", usage.users);
  field("warnings", usage.warnings);
  return {"Usage", "The sums of the site's usage log, from the Unix time `since`."};
}

ValueClass list_fields(const MemoryInfo& memory, const auto& field) {
  field("free_bytes", memory.free_bytes);
  field("total_bytes", memory.total_bytes);
  return {"MemoryInfo", "A device's free and total memory."};
}

ValueClass list_fields(const DeviceProperties& properties, const auto& field) {
  field("name", properties.name);
  field("major", properties.major);
  field("minor", properties.minor);
  field("total_memory", properties.total_memory);
  field("multiprocessors", properties.multiprocessors);
  field("clock_mhz", properties.clock_mhz);
  field("memory_clock_mhz", properties.memory_clock_mhz);
  field("bus_width_bits", properties.bus_width_bits);
  field("integrated", properties.integrated);
  field("uuid", properties.uuid);
  field("pci_bus_id", properties.pci_bus_id);
  return {"DeviceProperties", "What the driver tells of a device without a CUDA context."};
}

ValueClass list_fields(const MemoryPressureSnapshot& snapshot, const auto& field) {
  field("device_ordinal", snapshot.device_ordinal);
  field("memory_info", snapshot.memory_info);
  field("device_properties", snapshot.device_properties);
  return {"MemoryPressureSnapshot", "One device's memory at one moment."};
}

ValueClass list_fields(const OwnMemory& memory, const auto& field) {
  field("used_bytes", memory.used_bytes);
  field("share_bytes", memory.share_bytes);
  field("left_bytes", memory.left_bytes);
  return {"OwnMemory", "This process's use of a GPU's memory, its claim's share, and what is left of that."};
}

ValueClass list_fields(const GpuPressure& gpu, const auto& field) {
  list_identity(gpu.device, field);
  field("free", member_of(gpu.memory, &MemoryInfo::free_bytes));
  field("total", member_of(gpu.memory, &MemoryInfo::total_bytes));
  field("free_ratio", gpu.memory ? std::optional(gpu.memory->free_ratio()) : std::nullopt);
  field("under_pressure", gpu.under_pressure);
  field("problems", gpu.device.problems);
  field("processes", gpu.device.processes);
  return {"GpuPressure", "How full one GPU's memory is, and its processes, largest first."};
}

ValueClass list_fields(const PressureReport& report, const auto& field) {
  field("time", report.time);
  field("devices", report.gpus);
  field("warnings", report.warnings);
  return {"PressureReport", "How full each visible GPU's memory is."};
}

ValueClass list_fields(const Feature& feature, const auto& field) {
  field("name", feature.name);
  field("enabled", feature.enabled);
  field("detail", feature.detail);
  field("state", feature.state());
  return {"Feature",
          "Whether a feature is on, off or unknown. `detail` gives its version or the evidence, or why it is "
          "off."};
}

ValueClass list_fields(const Toolkit& toolkit, const auto& field) {
  field("root", toolkit.root);
  field("nvcc", toolkit.nvcc);
  field("version", toolkit.version);
  field("found_by", toolkit.found_by);
  field("host_compiler", toolkit.host_compiler);
  field("include_dirs", toolkit.include_dirs);
  field("library_dirs", toolkit.library_dirs);
  field("capabilities", toolkit.capabilities);
  field("libraries", toolkit.libraries);
  field("run_paths", toolkit.run_paths);
  return {"Toolkit", "A CUDA toolkit that works, with a host compiler that it supports."};
}

ValueClass list_fields(const BuildPlan& plan, const auto& field) {
  field("cuda", plan.cuda);
  field("reason", plan.reason);
  field("toolkit", plan.toolkit);
  field("architectures", plan.architectures);
  field("defines", plan.defines);
  field("compile_flags", plan.compile_flags);
  field("nvcc_flags", plan.nvcc_flags);
  field("link_flags", plan.link_flags);
  field("warnings", plan.warnings);
  field("jobs", plan.jobs);
  field("feature_source", feature_source(plan));
  return {"Plan", "Whether and how to build with CUDA.", "cuda reason toolkit architectures"};
}

ValueClass list_fields(const LoadReport& load, const auto& field) {
  field("verdict", load.verdict);
  field("detail", load.detail);
  field("remedy", unless_empty(load.remedy));
  field("tried", load.tried);
  return {"LoadReport", "Whether a binary loads. `tried` is False where that is only predicted."};
}

ValueClass list_fields(const CheckedGpu& gpu, const auto& field) {
  field("index", gpu.index);
  field("name", gpu.name);
  field("compute_capability", gpu.compute_capability);
  field("verdict", gpu.fit);
  field("detail", gpu.detail);
  field("gfx", gpu.gfx);
  return {"CheckedGpu", "The verdict for one GPU. `index` is absent for a GPU that was only described."};
}

ValueClass list_fields(const Images& images, const auto& field) {
  field("kind", images.kind);
  field("architecture", images.architecture);
  field("placing", images.placing);
  field("stub", images.stub);
  field("count", images.count);
  return {"Images", "How many images of GPU code a file has, of one kind and architecture."};
}

ValueClass list_fields(const CheckedFile& file, const auto& field) {
  field("name", file.name);
  field("images", file.images);
  field("amd_targets", file.amd_targets);
  return {"CheckedFile", "A file that has GPU code."};
}

ValueClass list_fields(const CheckReport& report, const auto& field) {
  field("target", report.target);
  field("ok", report.ok());
  field("load", report.load);
  field("gpus", report.gpus);
  field("files", report.files);
  field("build_reason", report.build_reason);
  field("built_for_torch", report.built_for_torch);
  field("missing_cpu_features", report.missing_cpu_features);
  field("warnings", report.warnings);
  return {"CheckReport", "Whether a binary loads, and runs on each GPU.", "target ok load gpus warnings"};
}

ValueClass list_fields(const TorchBuild& build, const auto& field) {
  field("backend", build.backend);
  field("pip", build.pip);
  field("uv", build.uv);
  return {"TorchBuild", "The build of torch that suits a machine, and the commands that install it."};
}

ValueClass list_fields(const Finding& finding, const auto& field) {
  field("area", finding.area);
  field("severity", finding.severity);
  field("evidence", finding.evidence);
  field("remedy", unless_empty(finding.remedy));
  field("tried", finding.tried);
  field("torch_build", finding.torch_build);
  return {"Finding", "One result of `doctor`. Its severity is 'error' if it would stop a GPU job.",
          "area severity evidence remedy"};
}

}  // namespace gpudibs
