#include "check/check.hpp"

#include <algorithm>
#include <memory>

#include "base/errors.hpp"
#include "base/format.hpp"
#include "check/compatibility.hpp"
#include "features/catalogue.hpp"
#include "model/cuda_release.hpp"
#include "model/machine.hpp"
#include "platform/cpu.hpp"
#include "platform/installed.hpp"
#include "platform/path.hpp"
#include "probe/probe.hpp"

namespace gpudibs {
namespace {

using Binaries = std::vector<binary::Binary>;

/// A forward-compatibility package puts a newer libcuda in front of the driver's own, and that one decides.
std::optional<int> loadable_release(const Machine& machine) {
  const std::optional<int> own = cuda_release_of(machine.driver);
  if (machine.origin != Origin::live || !own) return own;
  const std::string file =
      platform::real_path(platform::find_library(platform::installed_libraries({}), "libcuda").value_or(""))
          .value_or("");
  const std::string_view name = platform::base_name(file);
  if (!text::contains(file, "/compat/") || !name.starts_with("libcuda.so.")) return own;
  const std::optional<int> compatible = cuda_release_of({.version = std::string(name.substr(11))});
  return compatible ? std::max(compatible, own) : std::nullopt;
}

Judgement judge_on(const Binaries& files, const Device& gpu, std::optional<int> release) {
  const std::optional<Capability> capability = capability_of(gpu);
  Judgement judgement = judge_code(files, {capability.value_or(Capability()), release});
  if (capability || judgement.fit == Fit::no_gpu_code) return judgement;
  if (gpu.vendor != Vendor::nvidia)
    return {Fit::wont_run, "it holds CUDA code, which only NVIDIA's GPUs run"};
  return {Fit::unknown, "its compute capability is unknown; give it with --gpu"};
}

void add_record(CheckReport& report, const Binaries& files) {
  const std::optional<binary::FeatureRecord> record = binary::merged_record(files);
  if (!record) return;
  report.build_reason = record->reason;
  for (const KnownFeature& known : known_features()) {
    const auto used = record->features.find(std::string(known.name));
    if (known.kind != FeatureKind::cpu || used == record->features.end() || !used->second.enabled) continue;
    if (!platform::cpu_supports(known.keys)) report.missing_cpu_features.push_back(used->first);
  }
}

void check_driver_version(const std::string& version) {
  const std::vector<std::string_view> parts = text::split(version, '.');
  const bool numeric = std::ranges::all_of(
      parts, [](std::string_view part) { return text::to_integer<unsigned>(part).has_value(); });
  if (!numeric || text::to_integer(parts.front()) < 100) {
    throw InputError(text::quote(version) + " is not a driver version",
                     "Write 535 or 535.54.03, not the CUDA version");
  }
}

std::string_view in_words(Fit fit) {
  return Names<Fit, 6>{"verdict",
                       {"runs natively", "runs after JIT compilation", "partly covered", "won't run",
                        "no GPU code", "unknown"}}
      .of(fit);
}

/// GPUs with the same verdict share a line.
std::string verdict_lines(const std::vector<CheckedGpu>& gpus) {
  const auto alike = [](const CheckedGpu& a, const CheckedGpu& b) {
    return a.name == b.name && a.compute_capability == b.compute_capability;
  };
  std::string lines;
  for (auto first = gpus.begin(); first != gpus.end();) {
    std::vector<std::string> indices;
    auto next = first;
    for (; next != gpus.end() && alike(*first, *next); ++next)
      indices.push_back(std::to_string(next->index.value_or(0)));
    const std::string capability = first->compute_capability ? to_string(*first->compute_capability) : "?";
    const std::string who = first->index ? text::format("GPU {} ({}, {})", text::join(indices, ","),
                                                        first->name.value_or("unknown"), capability)
                                         : "a GPU of capability " + capability;
    lines += text::format("\n  {}: {}: {}", who, in_words(first->fit), first->detail);
    first = next;
  }
  return lines;
}

std::string with_remedy(const Judgement& judgement) {
  return to_string(Problem{judgement.detail, judgement.remedy});
}

CheckReport check_on(const std::string& target, const Machine& machine, const Options& options) {
  const Binaries files = binary::inspect(target, {}, options);
  CheckReport report{.target = text::printable(target)};
  for (const binary::Binary& file : files) {
    if (!file.units.empty()) report.files.push_back({file.name, images_of(file)});
  }
  add_record(report, files);
  const std::optional<int> release = loadable_release(machine);
  for (const Device& gpu : machine.devices) {
    if (gpu.vendor != Vendor::nvidia || !gpu.visibility.visible) continue;
    const Judgement judgement = judge_on(files, gpu, release);
    report.gpus.push_back({gpu.index, gpu.name, capability_of(gpu), judgement.fit, with_remedy(judgement)});
  }
  if (report.gpus.empty())
    report.warnings.emplace_back(
        "no NVIDIA GPU is visible to check against; name one with --gpu 8.6 or --from FILE");
  return report;
}

}  // namespace

std::optional<std::string> why_it_wont_run(const std::string& target, const Machine& machine,
                                           const Options& options) {
  const Binaries files = binary::inspect(target, {}, options);
  const std::optional<int> release = loadable_release(machine);
  for (const Device& gpu : machine.devices) {
    if (gpu.vendor != Vendor::nvidia || !gpu.visibility.visible) continue;
    const Judgement judgement = judge_on(files, gpu, release);
    if (judgement.fit == Fit::wont_run)
      return text::format("won't run on GPU {}: {}", gpu.index, judgement.detail);
  }
  return std::nullopt;
}

CheckReport check(const std::string& target, const Deployment& deployment, const Options& options) {
  Machine machine = deployment.gpus.empty() ? read_machine({.capability = true}, options)
                                            : Machine{.origin = Origin::saved};
  for (const Capability& capability : deployment.gpus)
    machine.devices.push_back({.compute_capability = capability});
  if (deployment.driver) {
    check_driver_version(*deployment.driver);
    machine.driver = {.version = deployment.driver};
    machine.origin = Origin::saved;
  }
  CheckReport report = check_on(target, machine, options);
  report.warnings.insert(report.warnings.end(), machine.warnings.begin(), machine.warnings.end());
  if (deployment.gpus.empty()) return report;
  for (CheckedGpu& gpu : report.gpus) gpu.index.reset();
  return report;
}

BinaryFilter binary_filter(const Request& request, const Options& options) {
  if (request.binaries.empty()) return nullptr;
  struct Known {
    std::vector<std::pair<std::string, Binaries>> targets;
    std::optional<std::optional<int>> release;
  };
  const auto known = std::make_shared<Known>();
  for (const std::string& target : request.binaries)
    known->targets.emplace_back(text::printable(platform::base_name(target)),
                                binary::inspect(target, {}, options));
  return [known](const Machine& machine, const Device& gpu) -> std::optional<std::string> {
    if (!known->release) known->release = loadable_release(machine);
    for (const auto& [name, files] : known->targets) {
      const Judgement judgement = judge_on(files, gpu, known->release.value_or(std::nullopt));
      if (judgement.fit == Fit::wont_run)
        return text::format("{} won't run there: {}", name, with_remedy(judgement));
    }
    return std::nullopt;
  };
}

bool CheckReport::ok() const {
  return std::ranges::count(gpus, Fit::wont_run, &CheckedGpu::fit) == 0;
}

std::string explain(const CheckReport& report) {
  std::vector<Images> images;
  for (const CheckedFile& file : report.files)
    images.insert(images.end(), file.images.begin(), file.images.end());
  const std::string code = describe_code(images);
  std::string lines = text::format("{}: {}", report.target, code.empty() ? "no GPU code" : code);
  if (report.files.size() > 1) lines += text::format(", in {} files", report.files.size());
  if (report.build_reason) lines += "\n  " + *report.build_reason;
  if (!code.empty()) lines += verdict_lines(report.gpus);
  if (!report.missing_cpu_features.empty())
    lines += "\n  this CPU lacks what it was compiled for: " + text::join(report.missing_cpu_features, ", ");
  return lines;
}

std::string_view to_string(Fit fit) {
  return Names<Fit, 6>{"verdict", {"native", "jit", "partial", "wont-run", "no-gpu-code", "unknown"}}.of(fit);
}

std::string_view to_string(ImageKind kind) {
  return Names<ImageKind, 3>{"kind of image", {"cubin", "ptx", "lto"}}.of(kind);
}

std::string_view to_string(Placing placing) {
  return Names<Placing, 3>{"placing", {"fatbin", "prelink", "elsewhere"}}.of(placing);
}

}  // namespace gpudibs
