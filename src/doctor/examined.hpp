#pragma once

#include <vector>

#include "check/predictor.hpp"
#include "doctor/checks.hpp"

namespace gpudibs {

/// The packages that doctor examines: the frameworks, the packages with GPU code, and each package that needs
/// a framework and that no other package needs. Importing those also imports what lies between. It adds a
/// note to `findings` for a package whose code can't be located.
std::vector<packages::Package> packages_to_examine(const packages::PythonEnvironment& environment,
                                                   Predictor& predictor, Findings& findings);

}  // namespace gpudibs
