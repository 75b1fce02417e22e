#pragma once

#include <optional>

#include "packages/fault.hpp"
#include "trial/report.hpp"

// Explains a failed import from its traceback and the installed packages' records.
namespace gpudibs::trial {

/// The two installed packages between which an import failed. Either is null if it is not known.
struct Clash {
  const packages::Distribution* asker = nullptr;     ///< the package whose code failed
  const packages::Distribution* provider = nullptr;  ///< the package that did not give it what it wanted
  std::optional<Frame> place{};                      ///< where the asker's code failed
  bool is_with_python = false;                       ///< the provider is Python's standard library
};

Clash find_clash(const packages::PythonEnvironment& environment, const Failure& failure);

/// A failure's root cause, and the place in the asker's code where it arose.
std::string describe_failure(const packages::PythonEnvironment& environment, const Failure& failure,
                             const Clash& clash);

/// Reports a file that was deleted or overwritten, if that is why the import failed.
std::optional<packages::Fault> damage_behind(const packages::PythonEnvironment& environment,
                                             const Failure& failure, const Clash& clash);

/// Gives a failure's root cause, the packages that clash, and the ways to mend it.
packages::Fault explain(const packages::PythonEnvironment& environment, const Failure& failure,
                        const Clash& clash);

/// Whether a failure is only for want of a package that nothing requires.
bool lacks_only_an_extra(const packages::PythonEnvironment& environment, const Failure& failure);

}  // namespace gpudibs::trial
