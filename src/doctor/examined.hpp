#pragma once

#include <vector>

#include "check/predictor.hpp"

namespace gpudibs {

/// The packages that doctor examines: the frameworks, the packages with GPU code, and each package that needs
/// a framework and that no other package needs. Importing those also imports what lies between.
std::vector<packages::Package> packages_to_examine(const packages::PythonEnvironment& environment, Predictor& predictor);

}  // namespace gpudibs
