#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gpudibs/units.hpp"

namespace gpudibs {

/// The house rules. docs/administering.md describes them.
struct Site {
  std::string path{};                                           ///< empty if there is no file
  std::vector<std::pair<std::string, std::string>> reserved{};  ///< an entry as for `--only`, and the reason
  std::optional<int> max_gpus_per_user{};
  std::optional<Seconds> max_hold{};
  std::optional<Seconds> release_if_idle{};
  std::optional<std::string> usage_log{};
};

}  // namespace gpudibs
