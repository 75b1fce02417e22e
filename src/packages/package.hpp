#pragma once

#include <optional>
#include <string>
#include <vector>

#include "packages/pins.hpp"

namespace gpudibs::packages {

/// An importable Python package, which may span several pip or conda packages, as jax spans jax and jaxlib.
struct Package {
  std::string module{};              ///< the package's name in Python
  std::vector<std::string> paths{};  ///< its folders, and the binaries that pip or conda installed for it
  Distributions distributions{};
  /// What to import to try the package: `module`, or a dotted name within it. Empty if it has no Python code.
  std::string import_name{};

  [[nodiscard]] std::string label() const {
    return distributions.empty() ? module : distributions.front()->label();
  }
};

/// Finds a package by its import name, which may be dotted, or by its name on PyPI. It comes with the other
/// installed packages that hold its native code. Throws InputError for one that is installed in editable mode
/// if its code can't be located.
std::optional<Package> find_package(const PythonEnvironment& environment, const std::string& name);

/// The files and folders of a module, by its dotted name, from where Python would import it.
std::vector<std::string> module_paths(const PythonEnvironment& environment, std::string module);

/// The major version of CUDA in a distribution's or a folder's name: 12 for `cupy-cuda12x` or `cudf-cu12`.
std::optional<int> cuda_major_in(std::string_view name);

/// The major version of CUDA that a package was built for, if its names or its files show it.
std::optional<int> cuda_major_of(const PythonEnvironment& environment, const Package& package);

/// The first string literal after `key` on the same line of Python source: `12.4` in `cuda = '12.4'`.
std::optional<std::string> quoted_after(std::string_view source, std::string_view key);

}  // namespace gpudibs::packages
