#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "gpudibs/decision.hpp"

namespace gpudibs {

/// What bears on a choice besides the machine and the request.
struct Situation {
  std::optional<int> self{};      ///< a pid whose own context does not make a GPU unavailable
  bool for_this_process = false;  ///< only devices with an ordinal will do
  std::vector<int> excluded_ordinals{};
  std::function<bool(const Device&, const Device&)> before{};  ///< the caller's own ranking
};

Decision select(const Machine& machine, const Request& request, const Situation& situation);

}  // namespace gpudibs
