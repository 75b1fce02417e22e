// doctor's checks of whether a Python's GPU packages would load and run here. No package is imported.

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "check/gpu_code.hpp"
#include "check/loading.hpp"
#include "cuda/libraries.hpp"
#include "doctor/checks.hpp"
#include "loader/roots.hpp"
#include "packages/known/known.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"

namespace gpudibs {
namespace {

bool is_for_gpus(const packages::Distribution& distribution, loader::ElfCache& files) {
  // NVIDIA's own wheels are left out: they are checked as part of the packages that load them.
  if (distribution.modules.empty() || distribution.modules.front() == "nvidia") return false;
  return std::ranges::any_of(distribution.binaries, [&](const packages::RecordedFile& file) {
    const bool is_nvidias = distribution.name.starts_with("nvidia-") &&
                            find_cuda_library(platform::base_name(file.path)) != nullptr;
    if (!packages::is_shared_library(file.path) || is_nvidias) return false;
    return is_gpu_build(distribution) || loader::is_gpu_file(file.path, files) ||
           (!platform::exists(file.path) && packages::find_pin({&distribution}, packages::Host::name));
  });
}

/// The Python packages with GPU code that pip's metadata does not list, as after `setup.py install`.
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
  for (const packages::KnownPackage* known : packages::known_packages()) {
    if (known->always_examined && environment.folder_of(known->module)) add(std::string(known->module));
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

/// Whether all of a target's kernels are for Hopper or later, which usually means that they are optional.
bool has_only_fast_paths(const binary::Target& target) {
  std::vector<Images> images = images_of(target.files);
  std::erase_if(images, [](const Images& one) { return one.stub; });
  return !images.empty() && std::ranges::all_of(images, [](const Images& one) {
    return one.architecture.capability.major >= 9;
  });
}

/// A finding for the first GPU on which a package won't run. It is an error for a framework such as torch.
/// For other packages it is only a warning if they run on another GPU, or have only optional kernels.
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
      !packages::known_package(package.module).is_framework())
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
    findings.push_back(finding_for(package.module, Severity::warning, *problem));
  for (const Problem& problem : load.warnings) {
    if (std::ranges::count(findings, problem.cause, &Finding::evidence) == 0)
      findings.push_back(finding_for(package.module, Severity::warning, problem));
  }
  if (findings.size() > before) return;
  const std::string loads = load.report.verdict == LoadVerdict::loads
                                ? "loads"
                                : "was not checked for loading, since " + load.report.detail;
  findings.push_back({package.module, Severity::ok,
                      text::format("{} {}{}", package.label(), loads,
                                   gpus_to_judge(machine).empty() ? "" : "; nothing rules out these GPUs")});
}

/// Warns if torch is a CPU-only build. It reads only Python source, so it works where we can't read binaries.
void check_host_has_cuda(Findings& findings, const packages::PythonEnvironment& environment,
                         const Machine& machine) {
  using packages::Host;
  const std::optional<Host> host = find_host(environment);
  if (!host || !host->cuda.empty() || gpus_to_judge(machine).empty()) return;
  findings.push_back(
      {Host::name, Severity::warning,
       text::format("{} {} has no CUDA support, so it will not use the GPUs", Host::name, host->version),
       text::format("Install a CUDA build from {}", Host::index)});
}

}  // namespace

void check_packages(Findings& findings, const CheckInput& input) {
  const auto environment =
      std::make_shared<const packages::PythonEnvironment>(platform::find_pythons(input.options).front());
  if (const std::optional<Problem> why = platform::why_unavailable(platform::Ability::binary_checks)) {
    findings.push_back(finding_for("python", Severity::note, *why));
    check_host_has_cuda(findings, *environment, input.machine());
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
