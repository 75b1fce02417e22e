#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gpudibs/units.hpp"

namespace gpudibs {

/// The administrator's rules for a machine, from /etc/gpudibs.json. docs/administering.md describes them.
struct Site {
  std::string path{};                                           ///< the rules' file; empty if there is none
  std::vector<std::pair<std::string, std::string>> reserved{};  ///< GPUs, named as for `--only`, with reasons
  std::optional<int> max_gpus_per_user{};
  std::optional<Seconds> max_hold{};
  std::optional<Seconds> release_if_idle{};
  std::optional<std::string> usage_log{};
};

}  // namespace gpudibs
