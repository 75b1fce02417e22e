// The features that this process can use: its GPUs, its CPU and the installed libraries.

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "binary/feature_record.hpp"
#include "features/catalogue.hpp"
#include "gpudibs/build_features.hpp"
#include "model/machine.hpp"
#include "platform/cpu.hpp"
#include "platform/installed.hpp"
#include "platform/path.hpp"
#include "probe/probe.hpp"

namespace gpudibs {
namespace {

struct Answer {
  bool enabled;
  std::string detail;
  bool unknown = false;
};

struct Here {
  Machine machine;
  std::vector<const Device*> gpus;  // visible and healthy
  std::vector<std::string> libraries;
};

/// The GPUs that compute natively in a number format such as bf16. Older GPUs may emulate the format, slowly.
struct NumberFormat {
  std::string_view name;
  Capability nvidia;     // the lowest compute capability with native support
  std::string_view amd;  // prefixes of the gfx targets with native support
};

constexpr std::array<NumberFormat, 4> number_formats{{
    {"GPU_BF16", {8, 0}, "gfx908 gfx90a gfx94 gfx95 gfx11 gfx12"},
    {"GPU_TF32", {8, 0}, "gfx94"},
    {"GPU_FP8", {8, 9}, "gfx94 gfx95 gfx12"},
    {"GPU_FP4", {10, 0}, "gfx95"},
}};

std::optional<bool> is_native(const NumberFormat& format, const Device& gpu) {
  if (gpu.vendor == Vendor::nvidia && gpu.compute_capability) return *gpu.compute_capability >= format.nvidia;
  if (!gpu.hardware.gfx) return std::nullopt;
  return std::ranges::any_of(text::words(format.amd),
                             [&](std::string_view start) { return gpu.hardware.gfx->starts_with(start); });
}

std::string why_no_gpu(const Here& here) {
  return visible_candidates(here.machine).empty() ? why_none_visible(here.machine)
                                                  : "no such GPU is visible and healthy";
}

Answer ask_gpus(std::string_view name, const Here& here) {
  if (here.gpus.empty()) return {false, why_no_gpu(here)};
  const NumberFormat& format = *std::ranges::find(number_formats, name, &NumberFormat::name);
  for (const Device* gpu : leading_candidates(here.machine)) {
    const std::optional<bool> native = gpu->problems.empty() ? is_native(format, *gpu) : true;
    if (!native) return {false, "unknown for " + title(*gpu), true};
    if (!*native)
      return {false, text::format("not native on {} ({}); at best emulated", title(*gpu),
                                  gpu->name.value_or("unknown"))};
  }
  return {true, "native on every visible GPU"};
}

Answer ask_libraries(const KnownFeature& known, const Here& here) {
  if (known.name == "BLAS_APPLE") {
    const bool found = platform::exists("/System/Library/Frameworks/Accelerate.framework");
    return {found, found ? "Accelerate.framework" : "only macOS has it"};
  }
  for (const std::string_view stem : text::words(known.keys)) {
    if (const auto path = platform::find_library(here.libraries, stem))
      return {true, text::printable(platform::resolved_path(*path))};
  }
  return {false, text::format("{} is not installed", text::words(known.keys).front())};
}

Answer ask_vendor(const KnownFeature& known, const Here& here) {
  Vendor vendor = known.name == "CUDA" ? Vendor::nvidia : Vendor::amd;
  if (known.name == "METAL") vendor = Vendor::apple;
  if (known.name == "XPU") vendor = Vendor::intel;
  const auto count = static_cast<std::size_t>(std::ranges::count(here.gpus, vendor, &Device::vendor));
  if (count == 0) return {false, vendor == Vendor::nvidia ? why_no_gpu(here) : "no such GPU is visible"};
  std::string detail = text::count_of(count, "GPU");
  if (vendor == Vendor::nvidia)
    detail += text::format(", driver {}, CUDA {}", here.machine.driver.version.value_or("unknown"),
                           here.machine.driver.cuda.value_or("unknown"));
  if (vendor == Vendor::apple || vendor == Vendor::intel || here.machine.origin != Origin::live)
    return {true, detail};
  const std::string_view runtime = text::words(known.keys).front();
  if (platform::find_library(here.libraries, runtime)) return {true, detail};
  return {false, text::format("{}, but {} is not installed", detail, runtime)};
}

Answer ask_own_build(std::string_view name) {
  const binary::FeatureRecord own = binary::parse_feature_lines(GPUDIBS_DETAIL_STANDARD);
  const auto found = own.features.find(std::string(name));
  const bool on = found != own.features.end() && found->second.enabled;
  return {on, on ? "gpudibs was built with it" : "gpudibs was built without it"};
}

Answer ask(const KnownFeature& known, const Here& here) {
  switch (known.kind) {
    case FeatureKind::vendor: return ask_vendor(known, here);
    case FeatureKind::library: return ask_libraries(known, here);
    case FeatureKind::gpu: return ask_gpus(known.name, here);
    case FeatureKind::build: return ask_own_build(known.name);
    case FeatureKind::cpu: break;
  }
  const bool supported = platform::cpu_supports(known.keys);
  return {supported, supported ? "this CPU has it" : "this CPU or system lacks it"};
}

}  // namespace

std::vector<Feature> feature_list(const Options& options) {
  Here here{{}, {}, platform::installed_libraries(options)};
  try {
    here.machine = read_machine({.capability = true}, options);
  } catch (const DriverError& error) {
    here.machine.absent = error.what();
  }
  here.gpus = visible_candidates(here.machine);
  std::erase_if(here.gpus, [](const Device* gpu) { return !gpu->problems.empty(); });

  std::vector<Feature> features;
  for (const KnownFeature& known : known_features()) {
    Answer answer = ask(known, here);
    if (here.machine.origin == Origin::demo &&
        (known.kind == FeatureKind::vendor || known.kind == FeatureKind::gpu))
      answer.detail += " (the example machine, not yours)";
    features.push_back({std::string(known.name), answer.enabled, std::move(answer.detail), answer.unknown});
  }
  return features;
}

}  // namespace gpudibs
