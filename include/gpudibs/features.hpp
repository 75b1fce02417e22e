#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/probe.hpp"

namespace gpudibs {

struct Feature {
  std::string name{};
  bool enabled = false;
  std::string detail{};  ///< the version or the evidence, or why not

  bool operator==(const Feature&) const = default;
};

/// What this process can use. It loads none of the libraries that it looks for.
std::vector<Feature> feature_list(const Options& options = {});

/// What a binary, wheel, folder or installed Python package was compiled with. Nothing is loaded.
std::vector<Feature> feature_list_of(const std::string& target, const Options& options = {});

/// The name can be in any letter case. Throws InputError for one that is not in the list.
bool is_enabled(const std::vector<Feature>& features, std::string_view name);

/// `✔ CUDA` or `✖ CUDA`.
std::string to_string(const Feature& feature);

}  // namespace gpudibs
