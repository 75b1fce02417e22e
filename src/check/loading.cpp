#include "check/loading.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "check/shadowing.hpp"
#include "model/machine.hpp"
#include "platform/path.hpp"

namespace gpudibs {
namespace {

LoadResult not_checked(std::string why) {
  return {LoadVerdict::not_checked, std::move(why)};
}

/// The Python against which to check a path: the active one, unless the path is in another Python's
/// `site-packages`.
platform::Python python_for(const std::string& path, const Options& options) {
  platform::Python active = platform::find_pythons(options).front();
  const std::string whole = platform::in_real_folder(path);
  const auto holds_it = [&](const std::string& folder) {
    return whole.starts_with(platform::resolved_path(folder) + '/');
  };
  if (active.named || std::ranges::any_of(active.folders, holds_it)) return active;
  return platform::python_that_holds(path).value_or(active);
}

/// Whether an import that failed with the GPUs hidden might succeed with one.
bool may_need_gpu(const trial::Result& result) {
  if (!result.failure) return false;
  const trial::Failure& failure = *result.failure;
  return wants_gpu(failure) ||
         (!failure.is_hang && failure.missing_module.empty() && failure.lacking_file.empty());
}

/// The verdict for a prediction. `basis` says what it rests on if there is no error.
LoadResult result_of(Prediction prediction, const packages::Package& package, std::string basis) {
  LoadResult result{LoadVerdict::loads, std::move(basis), false, std::move(prediction.errors)};
  for (const packages::Fault& warning : prediction.warnings) {
    const auto is_same = [&](const packages::Fault& error) { return is_same_fault(error, warning); };
    if (std::ranges::none_of(result.errors, is_same)) result.warnings.push_back(warning);
  }
  if (result.errors.empty()) return result;
  result.verdict = LoadVerdict::wont_load;
  result.detail = text::join(
      transformed(result.errors, [&](const packages::Fault& one) { return describe(one, package); }),
      ". Also, ");
  return result;
}

std::string basis_of_prediction(const loader::Subject& subject, bool needed_the_driver) {
  if (subject.libraries.empty()) return "it has no shared library";
  const std::optional<std::string>& python = subject.environment.python().interpreter;
  return text::format("the libraries and symbols that it needs are there{}{}",
                      python && !subject.package.module.empty() ? ", with " + text::printable(*python) : "",
                      needed_the_driver ? ", taking those of NVIDIA's driver for granted" : "");
}

const char* left_out(const std::optional<trial::Runner>& runner) {
  return runner && !runner->uses_current_folder()
             ? "; the current folder was left out, since another user can write there"
             : "";
}

/// Where Python finds a package, in words that can end a sentence. Empty if it is in the environment itself.
std::string source_of(const packages::PythonEnvironment& environment, const packages::Package& package) {
  const std::vector<std::string> paths = module_paths(environment, package.module);
  const std::string source =
      paths.empty() ? "" : environment.describe_source(platform::parent_of(paths.front()));
  return source.empty() ? "" : "; it comes from " + source;
}

}  // namespace

std::string describe(const packages::Fault& fault, const packages::Package& package) {
  const bool is_own =
      fault.module.empty() || fault.module == package.module || fault.module == package.import_name;
  return is_own ? fault.cause
                : text::format("{} does not load: {}", text::printable(fault.module), fault.cause);
}

LoadChecker::LoadChecker(const Machine& machine, const Options& options)
    : machine_(machine),
      options_(options),
      predictor_(machine.origin != Origin::live || !has_devices_of(machine, Vendor::nvidia)) {}

std::vector<trial::Result> LoadChecker::import_all(const std::vector<trial::Task>& tasks) {
  if (!runner_) return {};
  std::vector<trial::Result> results = runner_->run(tasks);
  std::vector<std::size_t> doubtful;
  for (std::size_t at = 0; at < results.size(); ++at) {
    if (may_need_gpu(results[at])) doubtful.push_back(at);
  }
  if (doubtful.empty()) return results;
  const trial::Loan loan = trial::borrow_gpu(machine_, options_);
  const std::vector<trial::Result> on_gpu =
      loan.claim
          ? runner_->run(transformed(doubtful, [&](std::size_t at) { return tasks[at]; }), &*loan.claim)
          : std::vector<trial::Result>();
  for (std::size_t at = 0; at < doubtful.size(); ++at) {
    trial::Result& result = results[doubtful[at]];
    if (loan.claim) {
      result = on_gpu[at];
    } else if (result.failure && wants_gpu(*result.failure)) {
      result = {.not_started = text::format("its import needs a GPU ({}), and {}", result.failure->message,
                                            loan.why_none),
                .libraries = result.libraries};
    } else if (result.failure && !visible_candidates(machine_).empty() && machine_.origin == Origin::live) {
      result.failure->message += " (with the GPUs hidden, since " + loan.why_none + ')';
    }
  }
  return results;
}

std::vector<LoadResult> LoadChecker::check_packages(const std::vector<const binary::Target*>& targets) {
  if (targets.empty()) return {};
  const packages::PythonEnvironment& environment = *targets.front()->environment;
  const trial::Runner& runner = runner_ ? *runner_ : runner_.emplace(environment, options_);
  std::vector<std::optional<std::string>> refusals;
  std::vector<trial::Task> tasks;
  for (const binary::Target* target : targets) {
    const packages::Package package = target->package.value_or(packages::Package());
    refusals.push_back(namesake_of(environment, package) ? "it is hidden" : runner.refusal(package));
    if (!refusals.back()) tasks.push_back(trial::task_for(package));
  }
  const std::vector<trial::Result> imported = import_all(tasks);
  std::vector<LoadResult> results;
  auto next = imported.begin();
  for (std::size_t at = 0; at < targets.size(); ++at) {
    results.push_back(
        conclude(*targets[at], refusals[at] ? trial::Result{.not_started = refusals[at]} : *next++));
    results.back().environment = targets[at]->environment;
  }
  return results;
}

LoadResult LoadChecker::conclude(const binary::Target& target, const trial::Result& given) {
  const packages::PythonEnvironment& environment = *target.environment;
  const packages::Package package = target.package.value_or(packages::Package());
  if (const std::optional<packages::Fault> fault = namesake_of(environment, package))
    return result_of({.errors = {*fault}}, package, "");
  trial::Result trial = given;
  if (trial.failure && !trial.failure->step.empty() && lacks_only_an_extra(environment, *trial.failure))
    trial.failure.reset();

  loader::Subject subject = subject_for(environment, package);
  subject.built_for_host = binary::merged_record(target.files).value_or(binary::FeatureRecord()).torch;
  if (trial.failure) return explain_failure(subject, trial);
  Prediction prediction = predictor_.predict(subject, trial);
  add_shadows(prediction, environment, package, trial);
  if (trial.succeeded()) {
    const std::string basis =
        text::format("{} imports it{}{}", text::printable(environment.python().interpreter.value_or("")),
                     source_of(environment, package), left_out(runner_));
    LoadResult result = result_of(std::move(prediction), package, basis);
    // What fails on first use is still only predicted.
    result.tried = result.errors.empty();
    if (!result.tried) result.detail.insert(0, "it imports, but ");
    return result;
  }

  const std::string why = trial.not_started.value_or("");
  const std::string untried = "; it was not imported, since " + why;
  if (const std::optional<std::string> unknown = predictor_.why_unknown(environment))
    return not_checked(*unknown + untried);
  if (prediction.errors.empty() && !package.import_name.empty() &&
      module_paths(environment, package.import_name).empty() &&
      std::ranges::none_of(package.distributions, [](const auto* one) { return one->project.has_value(); }))
    return not_checked(text::format("{} has no file{}", package.import_name, untried));
  const std::string basis =
      basis_of_prediction(subject, prediction.needed_the_driver) + source_of(environment, package) + untried;
  LoadResult result = result_of(std::move(prediction), package, basis);
  if (runner_ && !runner_->refusal()) result.why_untried = untried;
  return result;
}

LoadResult LoadChecker::explain_failure(const loader::Subject& subject, const trial::Result& trial) {
  const packages::PythonEnvironment& environment = subject.environment;
  Prediction prediction;
  if (const auto blamed =
          runner_ ? folder_to_blame(environment, *runner_, trial::task_for(subject.package), trial)
                  : std::nullopt) {
    prediction.errors = {*blamed};
  } else {
    const Prediction predicted = predictor_.predict(subject, trial);
    prediction = {{predictor_.explain(environment, trial)}, predicted.warnings};
    for (const packages::Fault& fault : predicted.errors) add_fault(prediction.errors, fault);
    add_shadows(prediction, environment, subject.package, trial);
  }
  LoadResult result = result_of(std::move(prediction), subject.package, "");
  const std::string step = trial.failure.value_or(trial::Failure()).step;
  if (!step.empty()) result.detail.insert(0, text::format("it imports, but `{}` fails: ", step));
  result.detail += left_out(runner_);
  result.tried = true;
  return result;
}

LoadResult LoadChecker::check_path(const std::string& path, const binary::Target& target) {
  const bool is_folder = platform::is_directory(path);
  std::vector<std::string> libraries;
  for (const binary::Binary& file : target.files) {
    const bool loadable = packages::is_shared_library(file.path) || (!is_folder && !file.needed.empty());
    if (!file.path.empty() && file.machine != 0 && loadable) libraries.push_back(file.path);
  }
  if (libraries.empty())
    return not_checked(path.ends_with(".whl") ? "a wheel must be installed for that"
                                              : "it has no shared library");

  const auto environment = std::make_shared<const packages::PythonEnvironment>(python_for(path, options_));
  if (const std::optional<std::string> unknown = predictor_.why_unknown(*environment))
    return not_checked(*unknown);
  const auto is_foreign = [&](const std::string& file) {
    const unsigned machine = files().header(file).machine;
    return machine != 0 && machine != predictor_.interpreter_of(*environment).machine;
  };
  if (std::ranges::all_of(libraries, is_foreign)) return not_checked("it is for another processor");

  const std::string real = platform::resolved_path(path);
  const std::string module(platform::base_name(real));
  loader::Subject subject =
      environment->folder_of(module) == real
          ? subject_for(*environment, find_package(*environment, module).value_or(packages::Package()))
          : loader::Subject{*environment, {}, std::move(libraries), !is_folder};
  subject.built_for_host = binary::merged_record(target.files).value_or(binary::FeatureRecord()).torch;
  Prediction prediction = predictor_.predict(subject, {.not_started = "it is a path"});
  const std::string basis = basis_of_prediction(subject, prediction.needed_the_driver);
  LoadResult result = result_of(std::move(prediction), subject.package, basis);
  result.environment = environment;
  return result;
}

}  // namespace gpudibs
