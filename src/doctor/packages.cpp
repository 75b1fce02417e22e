// doctor's checks of whether a Python's GPU packages load and run here.

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "check/loading.hpp"
#include "cuda/release.hpp"
#include "doctor/checks.hpp"
#include "doctor/examined.hpp"
#include "doctor/operations.hpp"
#include "doctor/package_findings.hpp"
#include "fit/gpu_code.hpp"
#include "model/machine.hpp"
#include "platform/system.hpp"

namespace gpudibs {
namespace {

using packages::Fault;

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
               judgement.remedy, false};
  }
  if (first && (runs_somewhere || has_only_fast_paths(target)) &&
      !packages::known_package(package.module).is_framework())
    first->severity = Severity::warning;
  return first;
}

/// Adds the findings on one package. Returns false if one is an error.
bool add_package(PackageFindings& findings, const binary::Target& target, const LoadResult& load,
                 const Machine& machine) {
  const packages::Package package = target.package.value_or(packages::Package());
  const std::string label = package.distributions.empty()
                                ? package.module
                                : target.environment->describe(*package.distributions.front());
  const char* basis = load.tried ? "tried" : "predicted";
  const Severity severity =
      packages::known_package(package.module).is_optional_part ? Severity::warning : Severity::error;
  for (const Fault& fault : load.errors) {
    const bool is_tried = load.tried && &fault == &load.errors.front();
    const std::string evidence = text::format("{} won't load ({}): {}", label,
                                              is_tried ? "tried" : "predicted", describe(fault, package));
    findings.add({package.module, severity, evidence, "", is_tried}, fault, label);
  }
  const std::optional<int> release = loadable_release(machine);
  const std::optional<Finding> misfit = why_it_wont_run(target, package, machine, release);
  if (misfit) {
    Fault fault{.cause = misfit->evidence, .advice = misfit->remedy};
    if (const auto fix = how_to_get_build(target, visible_capabilities(machine), release))
      fault.fixes = {*fix};
    findings.add(*misfit, fault, label);
  }
  // A framework that other packages bring along for the CPU, as they do onnxruntime, is no fault.
  const bool is_meant_for_gpus = packages::known_package(package.module).always_examined;
  const std::optional<Problem> lack = is_meant_for_gpus ? lacks_gpu_support(target, machine) : std::nullopt;
  if (lack) findings.add(finding_for(package.module, Severity::warning, *lack));
  for (const Fault& fault : load.warnings)
    findings.add({package.module, Severity::warning, fault.cause}, fault, label);
  if (load.verdict == LoadVerdict::not_checked) {
    findings.add({package.module, Severity::note,
                  text::format("{} was not checked for loading: {}", label, load.detail)});
  } else if (load.errors.empty()) {
    const bool fits = !misfit && !gpus_to_judge(machine).empty() && !is_without_cuda(target);
    findings.add({package.module, Severity::ok,
                  text::format("{} loads ({}){}{}", label, basis, load.why_untried,
                               fits ? "; nothing rules out these GPUs" : ""),
                  "", load.tried});
  }
  return load.errors.empty() && (!misfit || misfit->severity != Severity::error);
}

std::vector<binary::Target> read_packages(
    PackageFindings& findings, const std::shared_ptr<const packages::PythonEnvironment>& environment,
    LoadChecker& checker, const Options& options) {
  std::vector<binary::Target> targets;
  Findings notes;
  for (const packages::Package& package : packages_to_examine(*environment, checker.predictor(), notes)) {
    try {
      keep_files_in_use(targets.emplace_back(binary::read_package(environment, package, {}, options)));
    } catch (const InputError& error) {
      findings.add(finding_for(package.module, Severity::warning, problem_of(error), "Install it again"));
    }
  }
  for (Finding& note : notes) findings.add(std::move(note));
  return targets;
}

/// Says what kept packages from being tried as the user would run them.
void note_limits(PackageFindings& findings, const std::optional<trial::Runner>& runner) {
  if (!runner) return;
  if (const std::optional<std::string>& refusal = runner->refusal()) {
    findings.add({"python", Severity::note, "no package was imported or tried on a GPU, since " + *refusal});
  } else if (!runner->uses_current_folder()) {
    findings.add({"python", Severity::note,
                  "the current folder was left out of the imports, since another user can write there"});
  }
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
  LoadChecker checker(input.machine(), input.options);
  PackageFindings found;
  const std::vector<binary::Target> targets = read_packages(found, environment, checker, input.options);
  findings.push_back({"python", Severity::ok,
                      text::format("{} has {} to examine", text::printable(environment->python().prefix),
                                   text::count_of(targets.size(), "package"))});
  const std::vector<LoadResult> loads =
      checker.check_packages(transformed(targets, [](const binary::Target& one) { return &one; }));
  note_limits(found, checker.runner());
  std::set<std::string> damage(environment->warnings().begin(), environment->warnings().end());
  std::vector<const binary::Target*> frameworks;
  for (std::size_t at = 0; at < targets.size(); ++at) {
    const binary::Target& target = targets[at];
    damage.insert(target.warnings.begin(), target.warnings.end());
    const bool is_sound = add_package(found, target, loads[at], input.machine());
    if (is_sound && loads[at].tried && target.package &&
        packages::known_package(target.package->module).operation != nullptr)
      frameworks.push_back(&target);
  }
  for (Operated& one : try_operations(frameworks, input, checker)) {
    if (one.fault) {
      found.add(one.finding, *one.fault, one.finding.area);
    } else {
      found.add(std::move(one.finding));
    }
  }
  damage.insert(checker.files().warnings().begin(), checker.files().warnings().end());
  for (const std::string& warning : damage)
    found.add({"python", Severity::warning, warning, "Install its package again"});
  found.append_to(findings, *environment);
}

}  // namespace gpudibs
