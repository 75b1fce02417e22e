#pragma once

#include <optional>
#include <string>
#include <vector>

#include "packages/environment.hpp"

namespace gpudibs::packages {

/// What a user means by the name of an installed package.
struct Package {
  std::string module{};              ///< its top-level name, as it is imported
  std::vector<std::string> paths{};  ///< its folders and files, with those that were installed elsewhere
  Distributions distributions{};

  [[nodiscard]] std::string label() const {
    return distributions.empty() ? module : distributions.front()->label();
  }
};

/// By the name that it is imported by, or that pip knows it by. It includes the distributions that hold its
/// native code, such as jax's plug-in or conda's libtorch. Throws InputError for one that is installed in
/// editable mode, whose code is not to be found.
std::optional<Package> find_package(const PythonEnvironment& environment, const std::string& name);

/// 12 for `cupy-cuda12x` or `cudf-cu12`.
std::optional<int> cuda_major_in(std::string_view name);

/// The major version of CUDA that it is made for, where its names or its files say so.
std::optional<int> cuda_major_of(const PythonEnvironment& environment, const Package& package);

/// The text in quotes that follows `key` in Python source, as in `cuda = '12.4'`, on the same line.
std::optional<std::string> quoted_after(std::string_view source, std::string_view key);

}  // namespace gpudibs::packages
