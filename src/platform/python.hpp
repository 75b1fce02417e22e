#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpudibs/probe.hpp"

// Where a Python keeps its packages, worked out from its files.
namespace gpudibs::platform {

struct Python {
  std::string prefix{};
  std::optional<std::string> interpreter{};
  std::string version{};               ///< such as `3.11`; empty if unknown
  std::vector<std::string> folders{};  ///< its package folders, in the order of `sys.path`
  bool named = false;                  ///< the user named this Python, so a bare `pip` may belong to another
  bool running = false;                ///< `folders` is the `sys.path` of the Python that called us
  std::string standard_library{};      ///< the folder of its standard library; empty if unknown
  std::vector<std::string> user_folders{};  ///< those of `folders` into which `pip install --user` installs
};

/// The folders and archives that the `.pth` files in a `site-packages` add to Python's path. Some may not
/// exist.
std::vector<std::string> paths_added_by(const std::string& site);

bool is_python_program(const std::string& path);

/// The Python that `options` names. If it names none: the active Python, followed by others that may hold a
/// package. Never empty. Throws InputError if the named Python does not exist.
std::vector<Python> find_pythons(const Options& options);

/// The Python in whose `site-packages` a path lies.
std::optional<Python> python_that_holds(const std::string& path);

}  // namespace gpudibs::platform
