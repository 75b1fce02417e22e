#pragma once

#include <vector>

#include "loader/link_map.hpp"
#include "loader/subject.hpp"

namespace gpudibs::loader {

struct Simulation {
  Failures failures{};       ///< the first is what the real loader would report
  bool in_torch = false;     ///< they arose before the package's own files were reached
  bool in_back_end = false;  ///< they are in a part without which the rest loads
  std::vector<Place> loaded{};
  bool needed_the_driver = false;
};

/// Starts Python, imports the package, and opens what it would open on first use.
Simulation simulate(const Subject& subject, ElfCache& files, const SearchPaths& paths);

}  // namespace gpudibs::loader
