#pragma once

#include <map>
#include <string>
#include <vector>

#include "claims/rules/claim_request.hpp"

// Which GPUs could become available by waiting.
namespace gpudibs::claims {

/// The GPUs that could serve the request if nothing else ran. Throws NoDeviceError if they are too few.
std::vector<std::string> eligible_gpus(const ClaimRequest& wanted, const Machine& machine,
                                       const Records& claims, Time now);

/// The GPUs that a waiter would get if the jobs on them ended, and that may therefore be kept for it.
/// Unclaimed work and holds can stay for days, so nothing is kept idle for a request that they block.
class ReachableGpus {
 public:
  /// `elapsed` is the time on a clock that never steps.
  std::vector<Share> update(const ClaimRequest& wanted, const Machine& machine, const Records& claims,
                            const SelectContext& context, Time now, Seconds elapsed);

 private:
  std::map<std::string, Seconds> last_reachable_;
};

}  // namespace gpudibs::claims
