#pragma once

#include <vector>

#include "loader/link_map.hpp"
#include "loader/subject.hpp"

namespace gpudibs::loader {

struct Simulation {
  Failures failures{};       ///< the first failure is the one that the real loader would report
  bool in_host = false;      ///< the failures arose in torch, which is imported before the checked package
  bool in_back_end = false;  ///< the failures are in a back end, without which the package still loads
  std::vector<Place> loaded{};
  bool needed_the_driver = false;
};

/// Simulates starting Python, importing the subject, and opening the libraries that it opens on first use.
Simulation simulate(const Subject& subject, ElfCache& files, const SearchPaths& paths);

}  // namespace gpudibs::loader
