#pragma once

#include <optional>

#include "check/predictor.hpp"
#include "trial/trial.hpp"

// Whether modules from outside the environment, as on PYTHONPATH or in the current folder, are to blame.
namespace gpudibs {

/// Reports an unrelated file or folder that Python would import in place of the installed package.
std::optional<packages::Fault> namesake_of(const packages::PythonEnvironment& environment,
                                           const packages::Package& package);

/// Blames a folder outside the environment for a failed import, if a second import without it succeeds.
std::optional<packages::Fault> folder_to_blame(const packages::PythonEnvironment& environment,
                                               const trial::Runner& runner, trial::Task task,
                                               const trial::Result& failed);

/// Warns of each module that hides one which the package needs. If no import was tried, such a module is also
/// taken to be the cause of a predicted error in the package that it stands in for, or in one that needs it.
void add_shadows(Prediction& prediction, const packages::PythonEnvironment& environment,
                 const packages::Package& package, const trial::Result& trial);

}  // namespace gpudibs
