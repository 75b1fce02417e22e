#pragma once

#include <set>
#include <string>
#include <string_view>

// Which of its own modules a package imports, found by reading its Python files without running them.
namespace gpudibs::loader {

/// Imported modules, as paths without a suffix. `from a import b` adds `a/b` even if `b` is not a module.
struct Imports {
  std::set<std::string> always{};   ///< imported at the top level, outside any `if`, `try` or function
  std::set<std::string> guarded{};  ///< imported by the first statement of a `try`, so probably optional
};

/// The imports in one file's source. `here` is the file's folder, and `package` its top-level package's.
Imports imports_in(std::string_view source, const std::string& here, const std::string& package);

/// All that importing the top-level package in `folder` imports, following its unconditional imports.
Imports imports_of(const std::string& folder);

}  // namespace gpudibs::loader
