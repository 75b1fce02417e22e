#pragma once

#include <set>
#include <string>

#include "gpudibs/probe.hpp"

namespace gpudibs::jobs {

/// The code of a project, as paths relative to its root. A folder's path ends with a slash, apart from the
/// root's, which is empty.
struct ProjectCode {
  std::string root;
  std::set<std::string> files{};
  std::set<std::string> folders{};  ///< those on the way to a file of code or to the working folder
};

/// Finds the code of the git repository that `directory` is in, or else of `directory` itself. It passes over
/// Python environments, sweeps' folders, the folder `skipped`, and folders that are hidden or that git
/// ignores. Throws InputError if there is too much for a project.
ProjectCode find_project_code(const std::string& directory, const std::string& skipped,
                              const Options& options);

}  // namespace gpudibs::jobs
