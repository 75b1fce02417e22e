#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/probe.hpp"

namespace gpudibs {

enum class FeatureState : std::uint8_t { on, off, unknown };

struct Feature {
  std::string name{};
  bool enabled = false;
  std::string detail{};  ///< the feature's version or the evidence for it, or why it is off
  bool unknown = false;  ///< the feature is not `enabled`, but nothing shows that it is off

  [[nodiscard]] FeatureState state() const {
    if (enabled) return FeatureState::on;
    return unknown ? FeatureState::unknown : FeatureState::off;
  }

  bool operator==(const Feature&) const = default;
};

/// The GPU, CPU and library features that this process can use. No library is loaded to find out.
std::vector<Feature> feature_list(const Options& options = {});

/// The features that a binary, wheel, folder or installed Python package was compiled with. Nothing is
/// loaded.
std::vector<Feature> feature_list_of(const std::string& target, const Options& options = {});

/// The named feature, ignoring letter case. Throws InputError for a name that is not listed.
Feature find_feature(const std::vector<Feature>& features, std::string_view name);

/// Whether the named feature is surely on. Throws as `find_feature` does.
bool is_enabled(const std::vector<Feature>& features, std::string_view name);

/// Formats a feature as `✔ CUDA`, `✖ CUDA`, or `? CUDA` if it is unknown.
std::string to_string(const Feature& feature);

std::string_view to_string(FeatureState state);

}  // namespace gpudibs
