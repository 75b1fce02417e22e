#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Versions of drivers, toolkits, compilers, libraries and Python packages.
namespace gpudibs {

/// The dotted numbers with which a version starts: {2, 6, 0} for `2.6.0rc1+cu124`. Empty if there are none.
std::vector<int> version_numbers(std::string_view version);

/// The first number of a version: 12 for `12.4`.
std::optional<int> major_version(std::string_view version);

/// Whether a version meets a PEP 440 specifier such as `>=9.8,<10`. Only the dotted numbers are compared. A
/// version or a bound that has no numbers counts as a match.
bool satisfies(std::string_view version, std::string_view specifier);

/// Whether any version, released or not, meets both specifiers.
bool overlap(std::string_view specifier, std::string_view other);

/// Whether every version that meets `specifier` also meets `other`.
bool implies(std::string_view specifier, std::string_view other);

/// A version without its local part: `2.6.0` for `2.6.0+cu124`.
inline std::string public_version(std::string_view version) {
  return std::string(version.substr(0, version.find('+')));
}

}  // namespace gpudibs
