// The environment's GPU packages: whether each would load, and suits these GPUs. None of them is imported.

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "check/gpu_code.hpp"
#include "check/loading.hpp"
#include "cuda/libraries.hpp"
#include "doctor/checks.hpp"
#include "loader/known.hpp"
#include "loader/roots.hpp"
#include "packages/torch.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"

namespace gpudibs {
namespace {

bool is_for_gpus(const packages::Distribution& distribution, loader::ElfCache& files) {
  // NVIDIA's libraries are judged through the packages that load them.
  if (distribution.modules.empty() || distribution.modules.front() == "nvidia") return false;
  return std::ranges::any_of(distribution.binaries, [&](const packages::RecordedFile& file) {
    const bool is_nvidias = distribution.name.starts_with("nvidia-") &&
                            find_cuda_library(platform::base_name(file.path)) != nullptr;
    if (!packages::is_shared_library(file.path) || is_nvidias) return false;
    return is_gpu_build(distribution) || loader::is_gpu_file(file.path, files) ||
           (!platform::exists(file.path) && packages::find_pin({&distribution}, "torch"));
  });
}

/// The packages with GPU code that no record lists, as `setup.py install` leaves them.
std::vector<std::string> unrecorded_modules(const packages::PythonEnvironment& environment,
                                            loader::ElfCache& files) {
  std::set<std::string> seen;
  for (const packages::Distribution& one : environment.distributions())
    seen.insert(one.modules.begin(), one.modules.end());
  std::vector<std::string> modules;
  for (const std::string& folder : environment.python().folders) {
    for (const std::string& path : platform::entries_of(folder)) {
      const std::string_view name = platform::base_name(path);
      const std::string module(name.substr(0, name.find('.')));
      const bool is_module = platform::exists(path + "/__init__.py") || text::contains(name, ".cpython-");
      if (!is_module || !seen.insert(module).second) continue;
      const auto is_for_gpu = [&](const std::string& file) { return loader::is_gpu_file(file, files); };
      if (std::ranges::any_of(binary::shared_libraries_in({path}), is_for_gpu)) modules.push_back(module);
    }
  }
  return modules;
}

std::vector<packages::Package> gpu_packages(const packages::PythonEnvironment& environment,
                                            loader::ElfCache& files) {
  std::vector<packages::Package> found;
  std::set<const packages::Distribution*> covered;
  const auto add = [&](const std::string& name) {
    std::optional<packages::Package> package = find_package(environment, name);
    if (!package) return;
    covered.insert(package->distributions.begin(), package->distributions.end());
    found.push_back(std::move(*package));
  };
  for (const char* framework : {"torch", "jax", "tensorflow", "cupy"}) {
    if (environment.folder_of(framework)) add(framework);
  }
  for (const packages::Distribution& one : environment.distributions()) {
    if (!covered.contains(&one) && !one.editable && environment.find(one.name) == &one &&
        is_for_gpus(one, files))
      add(one.name);
  }
  for (const std::string& module : unrecorded_modules(environment, files)) {
    if (std::ranges::count(found, module, &packages::Package::module) == 0) add(module);
  }
  return found;
}

/// Kernels for Hopper and later alone are usually fast paths, beside code that serves other GPUs.
bool has_only_fast_paths(const binary::Target& target) {
  std::vector<Images> images;
  for (const binary::Binary& file : target.files)
    std::ranges::copy(images_of(file), std::back_inserter(images));
  std::erase_if(images, [](const Images& one) { return one.stub; });
  return !images.empty() && std::ranges::all_of(images, [](const Images& one) {
    return one.architecture.capability.major >= 9;
  });
}

/// A framework must run on every GPU, and another package on at least one.
std::optional<Finding> why_it_wont_run(const binary::Target& target, const packages::Package& package,
                                       const Machine& machine, std::optional<int> release) {
  std::optional<Finding> first;
  bool runs_somewhere = false;
  for (const Device* gpu : gpus_to_judge(machine)) {
    const Judgement judgement = judge_on(target, *gpu, release);
    runs_somewhere = runs_somewhere || judgement.fit != Fit::wont_run;
    if (judgement.fit == Fit::wont_run && !first)
      first = {package.module, Severity::error,
               text::format("{} won't run on GPU {}: {}", package.label(), gpu->index, judgement.detail),
               judgement.remedy};
  }
  if (first && (runs_somewhere || has_only_fast_paths(target)) &&
      loader::known_package(package.module).files.empty())
    first->severity = Severity::warning;
  return first;
}

void check_package(Findings& findings, binary::Target target, const Machine& machine,
                   std::optional<int> release, LoadChecker& checker) {
  const packages::Package package = target.package.value_or(packages::Package());
  const std::size_t before = findings.size();
  keep_files_in_use(target);
  const LoadResult load = checker.check_package(target);
  if (load.report.verdict == LoadVerdict::wont_load)
    findings.push_back({package.module, Severity::error,
                        text::format("{} won't load: {}", package.label(), load.report.detail),
                        load.report.remedy});
  if (std::optional<Finding> finding = why_it_wont_run(target, package, machine, release))
    findings.push_back(std::move(*finding));
  if (const std::optional<Problem> problem = lacks_gpu_support(target, machine))
    findings.push_back(finding_for(package.module, Severity::warning, *problem, ""));
  const bool is_sound = findings.size() == before;
  for (const Problem& problem : load.warnings) {
    if (std::ranges::count(findings, problem.cause, &Finding::evidence) == 0)
      findings.push_back(finding_for(package.module, Severity::warning, problem, ""));
  }
  if (!is_sound || findings.size() > before) return;
  const std::string loads = load.report.verdict == LoadVerdict::loads
                                ? "loads"
                                : "was not checked for loading, since " + load.report.detail;
  findings.push_back({package.module, Severity::ok,
                      text::format("{} {}{}", package.label(), loads,
                                   gpus_to_judge(machine).empty() ? "" : "; nothing rules out these GPUs")});
}

/// Where no binary is read, torch's own files still show the commonest fault.
void check_torch_has_cuda(Findings& findings, const packages::PythonEnvironment& environment,
                          const Machine& machine) {
  const std::optional<packages::Torch> torch = packages::find_torch(environment);
  if (!torch || torch->cuda || gpus_to_judge(machine).empty()) return;
  findings.push_back(
      {"torch", Severity::warning,
       text::format("torch {} has no CUDA support, so it will not use the GPUs", torch->version),
       "Install a CUDA build from PyTorch's own index"});
}

}  // namespace

void check_packages(Findings& findings, const CheckInput& input) {
  const auto environment =
      std::make_shared<const packages::PythonEnvironment>(platform::find_pythons(input.options).front());
  if (const std::optional<Problem> why = platform::why_unavailable(platform::Ability::binary_checks)) {
    findings.push_back(finding_for("python", Severity::note, *why, ""));
    check_torch_has_cuda(findings, *environment, input.machine());
    return;
  }
  LoadChecker checker(input.machine());
  const std::vector<packages::Package> found = gpu_packages(*environment, checker.files());
  findings.push_back({"python", Severity::ok,
                      text::format("{} has {}", text::printable(environment->python().prefix),
                                   text::count_of(found.size(), "GPU package"))});
  const std::optional<int> release = loadable_release(input.machine());
  std::set<std::string> damage(environment->warnings().begin(), environment->warnings().end());
  for (const packages::Package& package : found) {
    try {
      binary::Target target = binary::read_package(environment, package, {}, input.options);
      damage.insert(target.warnings.begin(), target.warnings.end());
      check_package(findings, std::move(target), input.machine(), release, checker);
    } catch (const InputError& error) {
      findings.push_back(
          finding_for(package.module, Severity::warning, problem_of(error), "Install it again"));
    }
  }
  damage.insert(checker.files().warnings().begin(), checker.files().warnings().end());
  for (const std::string& warning : damage)
    findings.push_back({"python", Severity::warning, warning, "Install its package again"});
}

}  // namespace gpudibs
