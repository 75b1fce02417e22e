#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "binary/target.hpp"
#include "check/predictor.hpp"
#include "gpudibs/check.hpp"
#include "trial/trial.hpp"

namespace gpudibs {

struct LoadResult {
  LoadVerdict verdict = LoadVerdict::not_checked;
  std::string detail{};
  bool tried = false;  ///< the package was really imported
  std::vector<packages::Fault> errors{};
  std::vector<packages::Fault> warnings{};
  /// The environment that `errors` and `warnings` point into. Null if no check was made.
  std::shared_ptr<const packages::PythonEnvironment> environment{};
  /// The end of `detail` that says why this package was not imported, if others of its environment may be.
  std::string why_untried{};
};

/// Checks whether packages and files load. An installed package is imported where that is allowed, and a
/// simulation of the dynamic loader explains and adds to the result.
class LoadChecker {
 public:
  /// The arguments must outlive the checker.
  LoadChecker(const Machine& machine, const Options& options);

  /// Checks installed packages, which must all be of one environment, the same in each call.
  std::vector<LoadResult> check_packages(const std::vector<const binary::Target*>& targets);

  /// Predicts whether a file or a folder would load. Nothing of it is run.
  LoadResult check_path(const std::string& path, const binary::Target& target);

  /// What runs the imports. Empty until `check_packages` has been given a package.
  [[nodiscard]] const std::optional<trial::Runner>& runner() const { return runner_; }

  Predictor& predictor() { return predictor_; }
  loader::ElfCache& files() { return predictor_.files(); }

 private:
  std::vector<trial::Result> import_all(const std::vector<trial::Task>& tasks);
  LoadResult conclude(const binary::Target& target, const trial::Result& given);
  LoadResult explain_failure(const loader::Subject& subject, const trial::Result& trial);

  const Machine& machine_;
  const Options& options_;
  Predictor predictor_;
  std::optional<trial::Runner> runner_;
};

/// A fault's cause, preceded by the module that it stops if that is not the package itself.
std::string describe(const packages::Fault& fault, const packages::Package& package);

}  // namespace gpudibs
