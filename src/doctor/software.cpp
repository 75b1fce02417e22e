#include "doctor/software.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/format.hpp"
#include "check/check.hpp"
#include "model/cuda_release.hpp"
#include "model/machine.hpp"
#include "platform/file.hpp"
#include "platform/installed.hpp"
#include "toolchain/targets.hpp"
#include "toolchain/toolkit.hpp"

namespace gpudibs {
namespace {

struct Framework {
  std::string_view name;
  std::string_view gpu_code;  // below the packages' folder; the last part is the start of a name
  std::string_view remedy;
};

constexpr std::array<Framework, 3> frameworks{{
    {"torch", "torch/lib/libtorch_cuda.so", "Install a build of torch for this GPU and driver"},
    {"jax", "jax_plugins/xla_cuda", "Install jax[cuda12] or jax[cuda13], as the driver allows"},
    {"cupy", "cupy/cuda/", "Install cupy-cuda12x or cupy-cuda13x, as the driver allows"},
}};

void examine_toolkit(std::vector<Finding>& findings, const Toolkit& toolkit, const Machine& machine) {
  findings.push_back({"toolkit", Severity::ok,
                      text::format("CUDA {} at {}, found by {}", toolkit.version,
                                   text::printable(toolkit.root), toolkit.found_by)});
  if (const auto need = unmet_need(cuda_release_of(machine.driver), toolchain::major_version(toolkit))) {
    findings.push_back({"toolkit", Severity::warning,
                        "what it builds will not run here, since it needs " + *need,
                        "Update the driver, or build with an older toolkit"});
  }
  std::vector<Capability> gpus;
  for (const Device* gpu : visible_candidates(machine)) {
    if (const std::optional<Capability> capability = capability_of(*gpu)) gpus.push_back(*capability);
  }
  std::vector<std::string> gaps;
  toolchain::within_toolkit(toolchain::targets_for_gpus(gpus), toolkit, gaps);
  for (std::string& gap : gaps)
    findings.push_back(
        {"toolkit", Severity::warning, std::move(gap), "Set CUDA_HOME to a toolkit that knows this GPU"});
  findings.push_back(
      {"compiler", Severity::ok,
       text::format("CUDA {} admits {}", toolkit.version, text::printable(toolkit.host_compiler))});
}

/// `torch 2.14.1`, from the name of its metadata folder.
std::string with_version(const std::string& packages, std::string_view name) {
  for (const std::string& path : platform::entries_of(packages, name)) {
    std::string_view rest = platform::base_name(path);
    const std::string_view distribution = text::take_until(rest, '-');
    if (rest.ends_with(".dist-info") && (distribution == name || distribution.starts_with("cupy_cuda"))) {
      return text::printable(text::format("{} {}", distribution, rest.substr(0, rest.size() - 10)));
    }
  }
  return std::string(name);
}

/// jax and cupy compile most kernels as they run, so for them what counts is the CUDA that they are built on.
std::optional<int> cuda_major_in(std::string_view name) {
  const std::size_t at = name.rfind("cuda1");
  return at == std::string_view::npos ? std::nullopt : text::to_integer(name.substr(at + 4, 2));
}

Finding judge_framework(const Framework& framework, const std::string& packages, const Machine& machine,
                        const Options& options) {
  const std::string area(framework.name);
  const std::string label = with_version(packages, framework.name);
  const std::string remedy(framework.remedy);
  const std::string pattern = packages + '/' + std::string(framework.gpu_code);
  const std::vector<std::string> code =
      platform::entries_of(platform::parent_of(pattern), platform::base_name(pattern));
  const bool has_nvidia =
      std::ranges::count(visible_candidates(machine), Vendor::nvidia, &Device::vendor) > 0;
  if (code.empty() && has_nvidia)
    return {area, Severity::warning, label + " has no CUDA support, so it will not use the GPUs", remedy};
  if (code.empty()) return {area, Severity::ok, label + " has no CUDA support, and no NVIDIA GPU is visible"};
  if (!has_nvidia) return {area, Severity::note, label + " is a CUDA build, and no NVIDIA GPU is visible"};

  const std::optional<int> major = cuda_major_in(label + std::string(platform::base_name(code.front())));
  if (const auto need = unmet_need(cuda_release_of(machine.driver), major.value_or(0)))
    return {area, Severity::error, text::format("{} needs {}", label, *need), remedy};

  const CheckReport report =
      check_on(framework.name == "cupy" ? packages + "/cupy" : code.front(), machine, options);
  const auto failing = std::ranges::find(report.gpus, Fit::wont_run, &CheckedGpu::fit);
  if (failing == report.gpus.end())
    return {area, Severity::ok,
            text::format("{} is a CUDA build, and nothing in it rules out these GPUs", label)};
  const std::string why = failing->detail.substr(0, failing->detail.rfind(". "));
  return {area, Severity::error,
          text::format("{} won't run on GPU {}: {}", label, failing->index.value_or(0), why), remedy};
}

}  // namespace

void examine_toolkits(std::vector<Finding>& findings, const Machine& machine, const Options& options) {
  const std::size_t before = findings.size();
  std::set<std::string> seen;
  for (const toolchain::Candidate& candidate : toolchain::toolkit_candidates(options)) {
    const std::optional<std::string> nvcc = platform::real_path(candidate.nvcc);
    if (nvcc ? !seen.insert(*nvcc).second : !candidate.chosen) continue;
    const toolchain::ToolkitResult found = toolchain::examine(candidate, options);
    if (found.toolkit) {
      examine_toolkit(findings, *found.toolkit, machine);
    } else if (found.compiler_at_fault) {
      findings.push_back({"compiler", Severity::warning, found.failure,
                          "Until then, builds with this toolkit are for the CPU"});
    } else {
      findings.push_back(
          {"toolkit", Severity::warning, text::format("{}: {}", candidate.found_by, found.failure),
           candidate.chosen ? "Point it at a CUDA toolkit, or unset it" : "Install that toolkit again"});
    }
    for (const std::string& warning : found.warnings)
      findings.push_back({"compiler", Severity::warning, warning, "Set CUDAHOSTCXX to a compiler that fits"});
  }
  if (findings.size() == before)
    findings.push_back(
        {"toolkit", Severity::note, "there is no CUDA toolkit", "Only building CUDA code needs one"});
}

void examine_frameworks(std::vector<Finding>& findings, const Machine& machine, const Options& options) {
  const std::vector<std::string> folders = platform::python_folders(options);
  for (const Framework& framework : frameworks) {
    const auto packages = std::ranges::find_if(folders, [&](const std::string& folder) {
      return platform::exists(text::format("{}/{}/__init__.py", folder, framework.name));
    });
    if (packages == folders.end()) continue;
    try {
      findings.push_back(judge_framework(framework, *packages, machine, options));
    } catch (const InputError& error) {
      findings.push_back({std::string(framework.name), Severity::error, error.what(), "Install it again"});
    }
  }
}

}  // namespace gpudibs
