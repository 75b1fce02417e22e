#pragma once

#include <map>
#include <set>
#include <string>

#include "binary/reader.hpp"

// AMD's GPU code, in the bundles that clang makes. docs/formats.md has the layout.
namespace gpudibs::binary {

/// One source file's kernels: the targets that they were built for, such as `gfx90a:xnack+`.
struct Bundle {
  std::set<std::string> targets{};
  std::string doubt{};  ///< why the targets are unknown, such as a missing libzstd

  auto operator<=>(const Bundle&) const = default;
};

/// Each distinct bundle of a file, and how many times it occurs.
using Bundles = std::map<Bundle, std::size_t>;

/// Adds the bundles in a `.hip_fatbin` section. Throws InputError if one is damaged.
void read_bundles(Bundles& bundles, const Reader& section);

}  // namespace gpudibs::binary
