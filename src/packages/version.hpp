#pragma once

#include <string_view>
#include <vector>

// Python's versions (PEP 440), as far as their release numbers go. Pure.
namespace gpudibs::packages {

/// {2, 6, 0} for `2.6.0rc1+cu124`.
std::vector<int> release_of(std::string_view version);

/// Whether a version meets a list such as `>=9.8,<10`. What can't be read counts as met.
bool satisfies(std::string_view version, std::string_view specifier);

/// `2.6.0` for `2.6.0+cu124`.
inline std::string_view public_version(std::string_view version) {
  return version.substr(0, version.find('+'));
}

}  // namespace gpudibs::packages
