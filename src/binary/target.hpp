#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "binary/inspect.hpp"
#include "packages/package.hpp"

namespace gpudibs::binary {

/// The file, folder or Python package that the user named, and the binaries in it.
struct Target {
  std::shared_ptr<const packages::PythonEnvironment> environment{};  ///< null unless the target is a package
  std::optional<packages::Package> package{};
  std::vector<Binary> files{};
  std::vector<std::string> warnings{};  ///< one for each of a package's files that can't be read
};

/// Inspects the file or folder called `name`, or else the installed Python package. Throws InputError.
Target read_target(const std::string& name, const Inspection& inspection, const Options& options);

Target read_package(std::shared_ptr<const packages::PythonEnvironment> environment, packages::Package package,
                    const Inspection& inspection, const Options& options);

}  // namespace gpudibs::binary
