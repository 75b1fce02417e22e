#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "claims/record.hpp"

// Finds which claim each GPU process runs under, and warns of processes that break the claims.
namespace gpudibs::claims {

/// What is known of the origin of a process on a GPU.
struct Descent {
  Ancestry ancestry{};                 ///< the process and its ancestors; empty if it can't be seen
  std::optional<std::string> claim{};  ///< the value of GPUDIBS_CLAIM in the process's environment
  bool in_container = false;           ///< if so, any user's `docker run` may have started the process
};

/// Sets the `claim` of each GPU process, and returns warnings: of processes on others' GPUs, of broken
/// promises and of idle claims. A process whose origin is unknown gets no warning.
std::vector<std::string> review_conduct(Machine& machine, const Records& claims,
                                        const std::function<Descent(int)>& find_descent, Seconds now);

}  // namespace gpudibs::claims
