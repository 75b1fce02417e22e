#include "check/shadowing.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "packages/shadows.hpp"
#include "platform/path.hpp"

namespace gpudibs {
namespace {

/// The files of the modules that a trial came to, those of its traceback first.
std::vector<std::string> files_seen_in(const trial::Result& trial) {
  std::vector<std::string> files;
  if (trial.failure) {
    files.push_back(trial.failure->lacking_file);
    for (const trial::Frame& frame : trial.failure->frames) files.push_back(frame.file);
  }
  files.insert(files.end(), trial.modules.begin(), trial.modules.end());
  std::erase_if(files, [](const std::string& file) { return !platform::exists(file); });
  return files;
}

bool is_part_of(const std::string& file, const packages::Shadow& shadow) {
  const std::string whole = platform::in_real_folder(file);
  return whole == shadow.path || whole.starts_with(shadow.path + '/');
}

}  // namespace

std::optional<packages::Fault> namesake_of(const packages::PythonEnvironment& environment,
                                           const packages::Package& package) {
  for (const packages::Shadow& shadow : shadows_in(environment)) {
    if (shadow.module == package.module && shadow.hidden != nullptr && is_namesake(environment, shadow))
      return fault_of(environment, shadow);
  }
  return std::nullopt;
}

std::optional<packages::Fault> folder_to_blame(const packages::PythonEnvironment& environment,
                                               const trial::Runner& runner, trial::Task task,
                                               const trial::Result& failed) {
  const std::vector<std::string> files = files_seen_in(failed);
  for (const std::string& folder : environment.python().folders) {
    if (environment.source_of(folder) == packages::Source::environment) continue;
    const auto first = std::ranges::find(
        files, folder, [&](const std::string& file) { return environment.folder_that_holds(file); });
    if (first == files.end()) continue;
    task.left_out = folder;
    const trial::Result without = runner.run({task}).front();
    if (!without.succeeded() && !(without.failure && wants_gpu(*without.failure))) continue;

    packages::Fault fault{
        text::format("it imports {} from {}", text::printable(environment.module_of(*first)),
                     environment.describe_source(folder)),
        fixes_to_leave_out(environment, folder), "Run Python from another folder"};
    const std::vector<packages::Shadow> shadows = shadows_in(environment);
    const auto shadow =
        std::ranges::find_first_of(files, shadows, [&](const std::string& file, const packages::Shadow& one) {
          return platform::parent_of(one.path) == folder && is_part_of(file, one);
        });
    for (const packages::Shadow& one : shadows) {
      if (shadow != files.end() && is_part_of(*shadow, one)) fault = fault_of(environment, one);
    }
    fault.cause += text::format(", and the import works without that folder; with it: {}",
                                failed.failure.value_or(trial::Failure()).message);
    return fault;
  }
  return std::nullopt;
}

void add_shadows(Prediction& prediction, const packages::PythonEnvironment& environment,
                 const packages::Package& package, const trial::Result& trial) {
  const packages::Distributions needed = with_requirements(environment, package.distributions);
  const std::vector<std::string> files = files_seen_in(trial);
  for (const packages::Shadow& shadow : shadows_in(environment)) {
    const bool is_needed =
        shadow.module == package.module || std::ranges::any_of(needed, [&](const auto* one) {
          return shadow.hidden != nullptr && one->name == shadow.hidden->name;
        });
    const bool is_used =
        trial.not_started
            ? is_needed || shadow.hidden == nullptr
            : std::ranges::any_of(files, [&](const std::string& file) { return is_part_of(file, shadow); });
    if (!is_used) continue;
    packages::Fault fault = fault_of(environment, shadow);
    if (trial.not_started && is_needed && !prediction.errors.empty()) {
      fault.cause = text::format("{}; {}", prediction.errors.front().cause, fault.cause);
      fault.module = prediction.errors.front().module;
      prediction.errors.front() = std::move(fault);
    } else {
      add_fault(prediction.warnings, fault);
    }
  }
}

}  // namespace gpudibs
