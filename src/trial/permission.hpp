#pragma once

#include <optional>
#include <string>
#include <vector>

#include "packages/package.hpp"

// Whether a package's code is the user's own to run.
namespace gpudibs::trial {

/// Why no code may be run in an environment, in words: somebody else could have written some of it. The
/// current folder is left to `is_current_folder_safe`.
std::optional<std::string> why_unsafe(const packages::PythonEnvironment& environment);

/// Whether only this user and root can write what Python could import from the current folder.
bool is_current_folder_safe();

/// The folders on Python's path that may hold data beside code, as a project does. Their subfolders without
/// an
/// `__init__.py` are not examined, so a trial must not import those as namespace packages.
std::vector<std::string> mixed_folders(const packages::PythonEnvironment& environment);

/// Whether a package was installed, as opposed to being a script or a folder that Python happens to find.
bool is_installed(const packages::PythonEnvironment& environment, const packages::Package& package);

}  // namespace gpudibs::trial
