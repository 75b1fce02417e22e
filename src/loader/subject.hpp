#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "packages/known/known.hpp"

namespace gpudibs::loader {

using packages::Distribution;
using packages::Distributions;
using packages::Fault;
using packages::Host;
using packages::is_host_library;
using packages::KnownPackage;

/// What is to be loaded: an installed package, or files that the user named.
struct Subject {
  const packages::PythonEnvironment& environment;
  packages::Package package{};           ///< its `module` is empty for files that are in no package
  std::vector<std::string> libraries{};  ///< the shared libraries to load, or one program
  bool all_required = false;             ///< the user named a file, so none of `libraries` is optional
  bool assume_driver = false;
  std::optional<std::string> built_for_host{};  ///< the torch version that the files say they were built for
  /// The real paths of the libraries that a real import has loaded. No failure is predicted for those.
  std::set<std::string> seen_loaded{};
  bool imports = false;  ///< a real import succeeded, so only a part that is opened later can fail

  [[nodiscard]] const KnownPackage& known() const { return packages::known_package(package.module); }
};

}  // namespace gpudibs::loader
