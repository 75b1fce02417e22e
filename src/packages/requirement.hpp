#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "packages/marker.hpp"

namespace gpudibs::packages {

/// What one Python package asks of another, such as `jax[cuda12]>=0.6`.
struct Requirement {
  std::string name{};                 ///< the required package's name, as `normalise` spells it
  std::string specifier{};            ///< the allowed versions, such as `==2.6.0`; empty for any version
  std::vector<std::string> extras{};  ///< the required package's extras that are asked for
  /// The extras of the asking package under which the requirement applies. Empty if it always does.
  std::vector<std::string> under{};
  bool is_url = false;  ///< it is to come from a URL, so a package of that name on PyPI may be another

  bool operator==(const Requirement&) const = default;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_exact() const { return specifier.starts_with("=="); }
  [[nodiscard]] bool is_optional() const { return !under.empty(); }
};

/// A distribution's name as pip compares it: in lower case, with dashes for `_` and `.`.
std::string normalise(std::string_view name);

/// Whether a normalised name is one that a distribution can have. Any other could pass for an option of pip.
bool is_valid_name(std::string_view name);

/// Parses `name[extras] (specifier)`, or `name @ url`.
Requirement parse_requirement(std::string_view written);

/// The requirements in the text of a METADATA file, without those that are for other systems or Pythons.
std::vector<Requirement> parse_requirements(std::string_view metadata, const MarkerValues& values);

/// The requirements that an error's message spells out, as in "Please install mmcv>=2.0, <2.2".
std::vector<Requirement> requirements_in_message(std::string_view message);

}  // namespace gpudibs::packages
