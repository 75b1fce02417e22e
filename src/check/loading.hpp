#pragma once

#include <string>
#include <vector>

#include "binary/target.hpp"
#include "gpudibs/check.hpp"
#include "loader/load.hpp"

namespace gpudibs {

struct LoadResult {
  LoadReport report{};
  std::vector<Problem> warnings{};
};

/// Checks whether packages and files would load, by simulating the dynamic loader. Reads each library once.
class LoadChecker {
 public:
  /// Assumes that the NVIDIA driver's libraries are present, unless `machine` is the one that we run on and
  /// has NVIDIA GPUs; only then are they looked for.
  explicit LoadChecker(const Machine& machine);

  LoadResult check_package(const binary::Target& target);
  LoadResult check_path(const std::string& path, const binary::Target& target, const Options& options);

  loader::ElfCache& files() { return files_; }

 private:
  LoadResult check_subject(loader::Subject subject, const binary::Target& target);

  bool assume_driver_;
  loader::ElfCache files_;
  loader::SearchPaths paths_ = loader::current_search_paths();
};

}  // namespace gpudibs
