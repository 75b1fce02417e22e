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

/// Asks the loader's simulation about targets, and reads no file twice.
class LoadChecker {
 public:
  /// Unless NVIDIA's driver is seen to be here, its libraries are assumed.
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
