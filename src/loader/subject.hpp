#pragma once

#include <optional>
#include <string>
#include <vector>

#include "packages/package.hpp"

namespace gpudibs::loader {

/// What is to be loaded: an installed package, or files that the user named.
struct Subject {
  const packages::PythonEnvironment& environment;
  packages::Package package{};           ///< with no module for files that are in no package
  std::vector<std::string> libraries{};  ///< its shared libraries, or one program
  bool all_required = false;             ///< the user named this very file
  bool assume_driver = false;
  std::optional<std::string> built_for_torch{};  ///< from its feature record
};

}  // namespace gpudibs::loader
