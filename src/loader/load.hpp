#pragma once

#include <optional>
#include <vector>

#include "loader/elf_cache.hpp"
#include "loader/search.hpp"
#include "loader/subject.hpp"

// Whether a package would load, worked out from the files alone.
namespace gpudibs::loader {

struct Verdict {
  std::optional<Fault> error{};
  std::vector<Fault> warnings{};
  bool needed_the_driver = false;
};

/// Decides whether a subject would load, and if not, why and what to do. Calls may share one `files`.
Verdict judge(const Subject& subject, ElfCache& files, const SearchPaths& paths);

}  // namespace gpudibs::loader
