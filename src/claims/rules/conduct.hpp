#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "claims/record.hpp"

// Finds which claim each GPU process runs under, and warns of processes that use what they have not claimed.
namespace gpudibs::claims {

/// What is known of the origin of a process on a GPU.
struct Descent {
  Ancestry ancestry{};                 ///< the process and its ancestors; empty if it can't be seen
  std::optional<std::string> claim{};  ///< the value of GPUDIBS_CLAIM in the process's environment
  bool in_container = false;           ///< if so, any user's `docker run` may have started the process
};

/// The claims that a process runs under: its own, then its ancestors' from the nearest on, then the one that
/// its GPUDIBS_CLAIM variable names.
std::vector<const Record*> claims_above(const Descent& descent, const Records& claims);

/// Whether the process is a desktop's or an MPS server. Those serve all users, and so belong to no claim.
bool serves_everybody(const Process& process, const Device& device);

/// Whether memory use is above a share by more than the 2% that rounding may explain.
constexpr bool exceeds_promise(Bytes used, Bytes promised) {
  return used > promised + (promised / 50);
}

/// Sets the `claim` of each GPU process, and returns warnings: of processes on others' GPUs, of claims that
/// use more memory than their share, and of idle claims. A process whose ancestors are unknown gets no
/// warning.
std::vector<std::string> review_conduct(Machine& machine, const Records& claims,
                                        const std::function<Descent(int)>& find_descent, Seconds now);

}  // namespace gpudibs::claims
