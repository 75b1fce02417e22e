#pragma once

#include <map>
#include <string>
#include <vector>

#include "claims/rules/claim_request.hpp"

// Which GPUs could become available by waiting.
namespace gpudibs::claims {

/// The GPUs that could serve the request if nothing else ran. Throws NoDeviceError if they are too few.
std::vector<std::string> eligible_gpus(const ClaimRequest& wanted, const Machine& machine,
                                       const Records& claims, Seconds now);

/// The claims that wait with the requester, if the request can't be met while they last. Otherwise none.
Records own_obstacles(const ClaimRequest& wanted, const Machine& machine, const Records& claims, Seconds now);

/// The GPUs that a waiter would get if the jobs on them ended, and that may therefore be kept for it.
/// Unclaimed work can stay for days, so nothing is kept idle for a request that it blocks.
class ReachableGpus {
 public:
  /// `staying` are those of `claims` that are known not to end soon.
  std::vector<Share> update(const ClaimRequest& wanted, const Machine& machine, const Records& claims,
                            const Records& staying, Seconds now);

 private:
  struct Seen {
    Share share;
    Seconds time;
  };

  std::map<std::string, Seen> last_reachable_;
};

}  // namespace gpudibs::claims
