#include "check/predictor.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "binary/inspect.hpp"
#include "cuda/libraries.hpp"
#include "loader/extension.hpp"
#include "loader/roots.hpp"
#include "platform/own_program.hpp"
#include "platform/path.hpp"

namespace gpudibs {
namespace {

using packages::Distribution;
using packages::Distributions;
using packages::Fault;
using packages::PythonEnvironment;

/// The installed packages of which a trial loaded a library.
Distributions loaded_by(const PythonEnvironment& environment, const trial::Result& trial) {
  Distributions loaded;
  for (const std::string& path : trial.libraries) {
    const Distribution* owner = environment.owner_of(path);
    if (owner != nullptr && !owner->folder.empty() && std::ranges::count(loaded, owner) == 0)
      loaded.push_back(owner);
  }
  return loaded;
}

}  // namespace

loader::Subject subject_for(const PythonEnvironment& environment, const packages::Package& package) {
  std::vector<std::string> libraries = binary::shared_libraries_in(package.paths);
  const auto was_deleted = [](const std::string& path) {
    return packages::is_shared_library(path) && !platform::exists(path);
  };
  std::ranges::copy_if(package.paths, std::back_inserter(libraries), was_deleted);
  return {environment, package, std::move(libraries)};
}

bool is_same_fault(const Fault& one, const Fault& other) {
  return text::contains(one.cause, other.cause) || text::contains(other.cause, one.cause) ||
         (!one.fixes.empty() && !other.fixes.empty() && one.fixes.front() == other.fixes.front());
}

void add_fault(std::vector<Fault>& faults, const Fault& fault) {
  if (std::ranges::none_of(faults, [&](const Fault& known) { return is_same_fault(known, fault); }))
    faults.push_back(fault);
}

const loader::ElfFile& Predictor::interpreter_of(const PythonEnvironment& environment) {
  return files_.header(environment.python().interpreter.value_or(platform::own_executable().value_or("")));
}

std::optional<std::string> Predictor::why_unknown(const PythonEnvironment& environment) {
  const loader::ElfFile& interpreter = interpreter_of(environment);
  if (interpreter.machine != 0 && !text::contains(interpreter.interpreter, "musl")) return std::nullopt;
  return "only glibc's loader is known";
}

bool Predictor::is_for_gpus(const Distribution& distribution) {
  if (distribution.modules.empty() || distribution.modules.front() == "nvidia") return false;
  return std::ranges::any_of(distribution.binaries, [&](const packages::RecordedFile& file) {
    const bool is_nvidias = distribution.name.starts_with("nvidia-") &&
                            find_cuda_library(platform::base_name(file.path)) != nullptr;
    if (!packages::is_shared_library(file.path) || is_nvidias) return false;
    return is_gpu_build(distribution) || loader::is_gpu_file(file.path, files_) ||
           (!platform::exists(file.path) && packages::find_pin({&distribution}, packages::Host::name));
  });
}

loader::Verdict Predictor::judge(loader::Subject subject) {
  if (why_unknown(subject.environment)) return {};
  subject.assume_driver = assume_driver_;
  loader::Verdict verdict = loader::judge(subject, files_, paths_);
  if (verdict.error && verdict.error->module.empty()) verdict.error->module = subject.package.module;
  return verdict;
}

std::optional<Fault> Predictor::fault_in(const PythonEnvironment& environment,
                                         const Distribution& distribution, const trial::Result& trial) {
  const std::optional<packages::Package> package =
      distribution.project ? std::nullopt : find_package(environment, distribution.name);
  if (!package) return std::nullopt;
  loader::Subject subject = subject_for(environment, *package);
  subject.seen_loaded = trial.libraries;
  subject.imports = trial.succeeded();
  return judge(std::move(subject)).error;
}

Prediction Predictor::predict(loader::Subject subject, const trial::Result& trial) {
  const PythonEnvironment& environment = subject.environment;
  const Distributions own = subject.package.distributions;
  subject.seen_loaded = trial.libraries;
  subject.imports = trial.succeeded();
  loader::Verdict verdict = judge(std::move(subject));
  Prediction prediction{.warnings = std::move(verdict.warnings),
                        .needed_the_driver = verdict.needed_the_driver};
  if (verdict.error) prediction.errors.push_back(*verdict.error);

  // A fault in a package that is needed is an error only if the import is seen to load that package.
  const Distributions needed = with_requirements(environment, own);
  const Distributions loaded = loaded_by(environment, trial);
  const auto is_in = [](const Distributions& list, const Distribution* one) {
    return std::ranges::count(list, one) > 0;
  };
  for (const Distribution* other : importable(environment)) {
    if (is_in(own, other) || (!is_in(needed, other) && !is_in(loaded, other))) continue;
    const bool is_relied_on = is_in(loaded, other) && (is_in(needed, other) || is_framework(*other));
    const std::optional<Fault> fault = is_for_gpus(*other) ? fault_in(environment, *other, trial)
                                                           : loader::built_for_numpy_1(environment, *other);
    if (fault) add_fault(is_relied_on ? prediction.errors : prediction.warnings, *fault);
  }
  for (const packages::Pin& pin : pins_from(environment, own)) {
    if (is_broken(environment, pin)) add_fault(prediction.warnings, fault_of(environment, pin));
  }
  return prediction;
}

Fault Predictor::explain(const PythonEnvironment& environment, const trial::Result& trial) {
  const trial::Failure failure = trial.failure.value_or(trial::Failure());
  const trial::Clash clash = find_clash(environment, failure);
  if (std::optional<Fault> fault = damage_behind(environment, failure, clash)) return *fault;
  const bool names_library = text::contains(failure.message, ".so") && failure.missing_module.empty();
  // A name that one package's Python code misses in another has nothing to do with the loader.
  const bool is_pythons = !names_library && clash.provider != nullptr &&
                          (!failure.missing_module.empty() || !failure.lacking_file.empty());
  Fault in_python = trial::explain(environment, failure, clash);
  if (is_pythons || failure.is_hang || (!failure.missing_module.empty() && clash.asker == nullptr))
    return in_python;
  for (const Distribution* suspect : {clash.asker, clash.provider}) {
    std::optional<Fault> fault = suspect == nullptr ? std::nullopt : fault_in(environment, *suspect, trial);
    if (!fault) continue;
    if (names_library) return *fault;
    if (!failure.missing_module.empty() && !in_python.fixes.empty()) break;
    fault->cause = trial::describe_failure(environment, failure, clash) + "; " + fault->cause;
    return *fault;
  }
  if (!names_library || !packages::is_shared_library(failure.lacking_file)) return in_python;
  return judge({.environment = environment,
                .libraries = {failure.lacking_file},
                .all_required = true,
                .seen_loaded = trial.libraries})
      .error.value_or(in_python);
}

}  // namespace gpudibs
