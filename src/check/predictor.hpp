#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loader/load.hpp"
#include "trial/explain.hpp"

namespace gpudibs {

/// What the files and the records say about a package.
struct Prediction {
  std::vector<packages::Fault> errors{};
  std::vector<packages::Fault> warnings{};
  bool needed_the_driver = false;
};

/// Finds faults without running any code. It reads each library once.
class Predictor {
 public:
  /// With `assume_driver`, the libraries of NVIDIA's driver are taken to be present, and not looked for.
  explicit Predictor(bool assume_driver) : assume_driver_(assume_driver) {}

  /// Why the dynamic loader of an environment can't be simulated, if it can't.
  std::optional<std::string> why_unknown(const packages::PythonEnvironment& environment);

  /// The faults of one package or set of files.
  loader::Verdict judge(loader::Subject subject);

  /// The faults of a package and of all that it needs, leaving out those that a trial has disproved.
  Prediction predict(loader::Subject subject, const trial::Result& trial);

  /// The cause of a failed import: a fault in the loader's terms if there is one, or else in Python's.
  packages::Fault explain(const packages::PythonEnvironment& environment, const trial::Result& trial);

  /// Whether a distribution has code for GPUs, or links such code. NVIDIA's own libraries don't count, since
  /// they are checked as parts of the packages that load them.
  bool is_for_gpus(const packages::Distribution& distribution);

  /// The header of an environment's interpreter.
  const loader::ElfFile& interpreter_of(const packages::PythonEnvironment& environment);

  loader::ElfCache& files() { return files_; }

 private:
  std::optional<packages::Fault> fault_in(const packages::PythonEnvironment& environment,
                                          const packages::Distribution& distribution,
                                          const trial::Result& trial);

  bool assume_driver_;
  loader::ElfCache files_;
  loader::SearchPaths paths_ = loader::current_search_paths();
};

/// The subject for a package: its shared libraries, including any that have been deleted since its install.
loader::Subject subject_for(const packages::PythonEnvironment& environment, const packages::Package& package);

/// Adds a fault to a list, unless one there already has the same cause or the same fixes.
void add_fault(std::vector<packages::Fault>& faults, const packages::Fault& fault);

/// Whether two faults are one: they have the same cause, or the same fixes.
bool is_same_fault(const packages::Fault& one, const packages::Fault& other);

}  // namespace gpudibs
