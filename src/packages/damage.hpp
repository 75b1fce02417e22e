#pragma once

#include <optional>
#include <string>

#include "packages/fault.hpp"

// Holds the files on disk against what pip and conda recorded of them.
namespace gpudibs::packages {

/// Two installed packages that list different contents for one file.
struct Overwriting {
  std::string path;
  const Distribution* winner;  ///< the package whose copy is on disk
  const Distribution* loser;
};

std::optional<Overwriting> overwriting_of(const PythonEnvironment& environment, const std::string& path);

/// A Python file or library that `package` shares with another package, if their copies differ.
std::optional<Overwriting> overwriting_in(const PythonEnvironment& environment, const Distribution& package);

/// Says which package overwrote which, and keeps one of the two: the one that `users` require, or else the
/// build for GPUs, or else the newer, or else the one on disk.
Fault fault_of(const PythonEnvironment& environment, const Overwriting& overwriting,
               const Distributions& users);

/// Reports a file that a package installed, and that is gone.
Fault deleted(const PythonEnvironment& environment, const Listing& listing);

/// Reports a library whose size is not the one that its package recorded.
std::optional<Fault> changed(const PythonEnvironment& environment, const std::string& path);

}  // namespace gpudibs::packages
