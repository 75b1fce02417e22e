#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/probe.hpp"

namespace gpudibs {

struct Feature {
  std::string name{};
  bool enabled = false;
  std::string detail{};  ///< the feature's version or the evidence for it, or why it is off

  bool operator==(const Feature&) const = default;
};

/// The GPU, CPU and library features that this process can use. No library is loaded to find out.
std::vector<Feature> feature_list(const Options& options = {});

/// The features that a binary, wheel, folder or installed Python package was compiled with. Nothing is
/// loaded.
std::vector<Feature> feature_list_of(const std::string& target, const Options& options = {});

/// Whether the named feature is on, ignoring letter case. Throws InputError for a name that is not listed.
bool is_enabled(const std::vector<Feature>& features, std::string_view name);

/// Formats a feature as `✔ CUDA` or `✖ CUDA`.
std::string to_string(const Feature& feature);

}  // namespace gpudibs
