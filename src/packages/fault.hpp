#pragma once

#include <string>
#include <vector>

#include "packages/pins.hpp"

namespace gpudibs::packages {

/// A change to a Python environment. Its steps are taken in the order of the members.
struct Fix {
  std::vector<std::string> commands{};  ///< shell commands, such as `unset PYTHONPATH`
  Distributions remove{};
  Distributions restore{};             ///< to be installed again, at the same version
  std::vector<Requirement> install{};  ///< to be installed, or moved to a version that is allowed
  /// The names in `install` that are to get their newest allowed release. That a newer release mends the
  /// fault is likely, but not known.
  std::vector<std::string> upgrade{};
  std::string
      backend{};       ///< the index of PyTorch's, such as `cu126`, from which torch's packages are to come
  std::string note{};  ///< words to follow the command, such as ", and unset X if it is set"

  bool operator==(const Fix&) const = default;
};

/// Something that is wrong in a Python environment.
struct Fault {
  std::string cause{};
  std::vector<Fix> fixes{};  ///< the ways to mend the fault, best first
  std::string advice{};      ///< what to do if no fix is safe; empty if nothing is known to work
  std::string module{};      ///< the top-level module that fails to load, if it is known
};

/// The fix that moves a package to its newest release.
inline Fix upgrade_of(const Distribution& package) {
  return {.install = {{package.name}}, .upgrade = {package.name}};
}

/// Whether a distribution is a framework such as torch, which no remedy changes while it works.
bool is_framework(const Distribution& distribution);

/// A broken pin in words, and the ways to mend it.
Fault fault_of(const PythonEnvironment& environment, const Pin& pin);

}  // namespace gpudibs::packages
