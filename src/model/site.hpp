#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gpudibs/units.hpp"

namespace gpudibs {

/// The administrator's rules for a machine, from /etc/gpudibs.json. docs/administering.md describes them.
struct Site {
  std::string path{};  ///< the rules' file; empty if there is none
  /// The GPUs that are kept from users. Each pair is the GPUs, written as for `--only`, and the reason.
  std::vector<std::pair<std::string, std::string>> reserved{};
  std::optional<int> max_gpus_per_user{};
  std::optional<Seconds> max_hold{};
  std::optional<Seconds> release_if_idle{};
  std::optional<std::string> usage_log{};
};

}  // namespace gpudibs
