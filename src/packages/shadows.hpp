#pragma once

#include <optional>
#include <string>
#include <vector>

#include "packages/fault.hpp"

// Modules that Python finds in the current folder, on PYTHONPATH or in the user's site folder, before it
// comes to the module of that name that the environment has.
namespace gpudibs::packages {

struct Shadow {
  std::string module;
  std::string path;            ///< the file or folder that Python imports
  const Distribution* hidden;  ///< the installed package that is hidden; null for the standard library
};

std::vector<Shadow> shadows_in(const PythonEnvironment& environment);

/// Whether a shadow only shares its name with the package that it hides, as a script called `datasets.py`
/// does. A clone or another release of the package has mostly the same files.
bool is_namesake(const PythonEnvironment& environment, const Shadow& shadow);

/// Says what a shadow hides, and how to take it out of the way.
Fault fault_of(const PythonEnvironment& environment, const Shadow& shadow);

/// The fix that takes a folder off Python's path. There is none for the current folder.
std::vector<Fix> fixes_to_leave_out(const PythonEnvironment& environment, const std::string& folder);

}  // namespace gpudibs::packages
