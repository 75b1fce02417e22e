// The environment's torch, jax and cupy against these GPUs. None of them is imported.

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "check/check.hpp"
#include "doctor/checks.hpp"
#include "model/cuda_release.hpp"
#include "model/machine.hpp"
#include "platform/installed.hpp"
#include "platform/path.hpp"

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

  const std::string target = framework.name == "cupy" ? packages + "/cupy" : code.front();
  if (const std::optional<std::string> why = why_it_wont_run(target, machine, options))
    return {area, Severity::error, label + ' ' + *why, remedy};
  return {area, Severity::ok, label + " is a CUDA build, and nothing in it rules out these GPUs"};
}

}  // namespace

void check_frameworks(Findings& findings, const CheckInput& input) {
  const std::vector<std::string> folders = platform::python_folders(input.options);
  for (const Framework& framework : frameworks) {
    const auto packages = std::ranges::find_if(folders, [&](const std::string& folder) {
      return platform::exists(text::format("{}/{}/__init__.py", folder, framework.name));
    });
    if (packages == folders.end()) continue;
    try {
      findings.push_back(judge_framework(framework, *packages, input.machine(), input.options));
    } catch (const InputError& error) {
      findings.push_back(
          finding_for(std::string(framework.name), Severity::error, problem_of(error), "Install it again"));
    }
  }
}

}  // namespace gpudibs
