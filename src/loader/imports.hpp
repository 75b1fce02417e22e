#pragma once

#include <set>
#include <string>
#include <string_view>

// What importing a package imports of its own, read from the lines of its Python files.
namespace gpudibs::loader {

/// Modules, by their paths without a suffix. Some of them are other names that were imported from a module.
struct Imports {
  std::set<std::string> always{};   ///< outside any block, in files that are so imported themselves
  std::set<std::string> guarded{};  ///< in those files, as the first line of a `try`
};

/// Those of one file, which is in the folder `here`.
Imports imports_in(std::string_view source, const std::string& here, const std::string& package);

/// `folder` is that of a top-level package.
Imports imports_of(const std::string& folder);

}  // namespace gpudibs::loader
