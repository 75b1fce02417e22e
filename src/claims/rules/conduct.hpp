#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "claims/record.hpp"

// Which claim each process runs under, and who does not keep to the claims.
namespace gpudibs::claims {

/// What can be told of where a GPU's process comes from.
struct Descent {
  Ancestry ancestry{};                 ///< empty if the process can't be seen
  std::optional<std::string> claim{};  ///< its GPUDIBS_CLAIM
  bool in_container = false;           ///< so anybody's `docker run` may have started it
};

/// Sets the `claim` of the machine's processes, and returns a warning for each thing that is amiss. A process
/// that can't be attributed is accused of nothing.
std::vector<std::string> review_conduct(Machine& machine, const Records& claims,
                                        const std::function<Descent(int)>& find_descent, Seconds now);

}  // namespace gpudibs::claims
