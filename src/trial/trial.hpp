#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpudibs/claim.hpp"
#include "packages/package.hpp"
#include "trial/report.hpp"

// Tries imports for real, each in a child process.
namespace gpudibs::trial {

struct Task {
  std::string name{};  ///< the module to import
  /// Names in the module to ask for as well, since some modules import their parts only on demand.
  std::vector<std::string> attributes{};
  std::string left_out{};   ///< a folder to take off Python's path, by its real path
  std::string operation{};  ///< Python source to run after the import: see `KnownPackage::operation`
};

/// The task of importing a package, and the names that the examples in its description import from it.
Task task_for(const packages::Package& package);

/// A whole GPU that is claimed for some trials, or why there is none.
struct Loan {
  std::optional<Claim> claim{};
  std::string why_none{};
};

/// Claims a GPU of this machine if one is free now. It never waits.
Loan borrow_gpu(const Machine& machine, const Options& options);

/// Runs trials in one Python environment, if its code is the user's own to run.
class Runner {
 public:
  /// The arguments must outlive the runner. Throws InputError if GPUDIBS_IMPORT_TIMEOUT is invalid.
  Runner(const packages::PythonEnvironment& environment, const Options& options);

  /// Why a package must not be imported, if there is a reason.
  [[nodiscard]] std::optional<std::string> refusal(const packages::Package& package) const;

  /// Why nothing at all may be imported, if there is a reason.
  [[nodiscard]] const std::optional<std::string>& refusal() const { return refusal_; }

  /// False if others can write to the current folder. Trials then run without it.
  [[nodiscard]] bool uses_current_folder() const { return uses_current_folder_; }

  /// Runs tasks side by side, within half of the spare memory. They see only the GPU of `claim`, or none.
  [[nodiscard]] std::vector<Result> run(const std::vector<Task>& tasks, const Claim* claim = nullptr) const;

 private:
  [[nodiscard]] platform::Command command_for(const Task& task, const Claim* claim) const;

  const packages::PythonEnvironment& environment_;
  const Options& options_;
  Seconds limit_;
  std::optional<std::string> refusal_;
  bool uses_current_folder_;
};

}  // namespace gpudibs::trial
