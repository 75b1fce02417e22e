#include "gpudibs/check.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"
#include "check/loading.hpp"
#include "cuda/release.hpp"
#include "features/catalogue.hpp"
#include "fit/amd_code.hpp"
#include "fit/gpu_code.hpp"
#include "model/machine.hpp"
#include "packages/remedy.hpp"
#include "platform/cpu.hpp"
#include "probe/probe.hpp"

namespace gpudibs {
namespace {

void add_record(CheckReport& report, const std::vector<binary::Binary>& files) {
  const std::optional<binary::FeatureRecord> record = binary::merged_record(files);
  if (!record) return;
  report.build_reason = record->reason;
  report.built_for_torch = record->torch;
  for (const KnownFeature& known : known_features()) {
    const auto used = record->features.find(std::string(known.name));
    if (known.kind != FeatureKind::cpu || used == record->features.end() || !used->second.enabled) continue;
    if (!platform::cpu_supports(known.keys)) report.missing_cpu_features.push_back(used->first);
  }
}

void check_driver_version(const std::string& version) {
  const bool is_numeric = version.find_first_not_of("0123456789.") == std::string::npos &&
                          version_numbers(version).size() == text::split(version, '.').size();
  if (!is_numeric || major_version(version) < 100) {
    throw InputError(text::quote(version) + " is not a driver version",
                     "Write 535 or 535.54.03, not the CUDA version");
  }
}

void add_warning(CheckReport& report, const std::string& warning) {
  if (std::ranges::count(report.warnings, warning) == 0) report.warnings.push_back(warning);
}

std::string joined_remedy(const packages::PythonEnvironment& environment,
                          const std::vector<packages::Fault>& faults) {
  std::vector<std::string> distinct;
  for (std::string& remedy : remedies_for(environment, faults)) {
    if (!remedy.empty() && std::ranges::count(distinct, remedy) == 0) distinct.push_back(std::move(remedy));
  }
  return text::join(distinct, ". ");
}

void add_loading(CheckReport& report, const std::string& name, const binary::Target& target,
                 const Machine& machine, const Options& options) {
  const auto unlinked = std::ranges::find(target.files, true, &binary::Binary::lacks_device_link);
  if (!target.package && unlinked != target.files.end()) {
    report.load = {LoadVerdict::wont_load,
                   text::printable(unlinked->name) + " was compiled with -rdc=true, and had no device link",
                   "Build it again with `nvcc -dlink`, which gpudibs's build helpers run by themselves"};
    return;
  }
  if (!target.package && machine.origin != Origin::live) {
    report.load.detail = "it is meant for another machine, whose libraries are not known";
    return;
  }
  LoadChecker checker(machine, options);
  const LoadResult result =
      target.package ? checker.check_packages({&target}).front() : checker.check_path(name, target);
  report.load = {result.verdict, result.detail, "", result.tried};
  if (!result.errors.empty()) report.load.remedy = joined_remedy(*result.environment, result.errors);
  for (const packages::Fault& fault : result.warnings) {
    const Problem problem{fault.cause, remedy_for(*result.environment, fault)};
    add_warning(report, text::format("{}: {}", report.target, to_string(problem)));
  }
  for (const std::string& damage : checker.files().warnings()) add_warning(report, damage);
  if (!target.package) return;
  for (const std::string& damage : target.environment->warnings()) add_warning(report, damage);
}

/// With `all_gpus`, even GPUs of a vendor for which the target has no code are judged.
CheckReport check_on(const std::string& name, const Machine& machine, bool all_gpus, const Options& options) {
  const binary::Target target = read_files_in_use(name, options);
  CheckReport report{.target = text::printable(name), .warnings = target.warnings};
  for (const binary::Binary& file : target.files) {
    if (!file.units.empty() || !file.bundles.empty())
      report.files.push_back({file.name, images_of({&file, 1}), amd_targets_of({&file, 1})});
  }
  add_record(report, target.files);
  add_loading(report, name, target, machine, options);
  if (const std::optional<Problem> problem = lacks_gpu_support(target, machine))
    add_warning(report, to_string(*problem));
  const std::optional<int> release = loadable_release(machine);
  for (const Device* gpu : all_gpus ? candidates(machine) : gpus_to_judge(machine, target)) {
    Judgement judgement = judge_on(target, *gpu, release);
    if (report.load.verdict == LoadVerdict::wont_load && judgement.fit != Fit::wont_run)
      judgement = {Fit::wont_load, report.load.detail, report.load.remedy};
    report.gpus.push_back({gpu->index, gpu->name, capability_of(*gpu), judgement.fit, judgement.with_remedy(),
                           gpu->hardware.gfx});
  }
  if (report.gpus.empty())
    report.warnings.emplace_back(
        "no NVIDIA or AMD GPU is visible to check against; name one with --gpu 8.6 or --from FILE");
  return report;
}

}  // namespace

void add_gpu(Deployment& deployment, std::string_view gpu) {
  const std::string name = text::lower(text::trim(gpu));
  if (!name.starts_with("gfx")) {
    deployment.gpus.push_back(parse_capability(gpu));
    return;
  }
  const std::vector<std::string_view> parts = text::split(name, ':');
  const auto is_setting = [](std::string_view one) {
    return one == "xnack+" || one == "xnack-" || one == "sramecc+" || one == "sramecc-";
  };
  if (parts.front().size() < 6 || !text::to_integer(parts.front().substr(3), 16) ||
      !std::all_of(parts.begin() + 1, parts.end(), is_setting))
    throw InputError(text::quote(gpu) + " is not an AMD target", "Write one like gfx942 or gfx90a:xnack-");
  deployment.amd_gpus.push_back(name);
}

CheckReport check(const std::string& target, const Deployment& deployment, const Options& options) {
  const bool is_described = !deployment.gpus.empty() || !deployment.amd_gpus.empty();
  Machine machine =
      is_described ? Machine{.origin = Origin::saved} : read_machine({.capability = true}, options);
  for (const Capability& capability : deployment.gpus)
    machine.devices.push_back({.compute_capability = capability});
  for (const std::string& gfx : deployment.amd_gpus)
    machine.devices.push_back({.vendor = Vendor::amd, .hardware = {.gfx = gfx}});
  if (deployment.driver) {
    check_driver_version(*deployment.driver);
    machine.driver = {.version = deployment.driver};
    machine.origin = Origin::saved;
  }
  CheckReport report = check_on(target, machine, is_described, options);
  report.warnings.insert(report.warnings.end(), machine.warnings.begin(), machine.warnings.end());
  if (!is_described) return report;
  for (CheckedGpu& gpu : report.gpus) gpu.index.reset();
  return report;
}

}  // namespace gpudibs
