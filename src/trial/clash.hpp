#pragma once

#include <optional>

#include "packages/environment.hpp"
#include "trial/report.hpp"

// Reads from a traceback which installed packages a failed import is about.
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

/// The installed package that has a module, or that has the innermost of its parents which exists.
const packages::Distribution* owner_of_module(const packages::PythonEnvironment& environment,
                                              std::string module);

/// The packages whose code was running, innermost first.
packages::Distributions packages_in(const packages::PythonEnvironment& environment, const Failure& failure);

}  // namespace gpudibs::trial
