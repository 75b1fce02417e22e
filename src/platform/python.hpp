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
  std::string version{};               ///< `3.11`; empty if unknown
  std::vector<std::string> folders{};  ///< in the order of `sys.path`
  bool named = false;                  ///< the user named it, so a bare `pip` may be another's
};

bool is_python_program(const std::string& path);

/// The one that `options` names. Or else the active one, and then others that a package may be looked for in.
/// Never empty. Throws InputError if the one named is not there.
std::vector<Python> find_pythons(const Options& options);

/// The Python in whose `site-packages` a path lies.
std::optional<Python> python_that_holds(const std::string& path);

}  // namespace gpudibs::platform
