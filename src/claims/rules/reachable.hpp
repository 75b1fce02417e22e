#pragma once

#include <map>
#include <string>
#include <vector>

#include "claims/queue/grant.hpp"
#include "platform/deadline.hpp"

// What waiting can bring.
namespace gpudibs::claims {

/// The GPUs that could serve the applicant if nothing else ran. Throws NoDeviceError if they are too few.
std::vector<std::string> eligible_gpus(const ClaimRequest& applicant, const Machine& machine,
                                       const Records& claims);

/// The GPUs that a waiter would get if the jobs on them ended, and so may earmark. Outsiders and holds can
/// stay for days, and nothing is kept idle for a request that they put out of reach.
class Reach {
 public:
  std::vector<Share> update(const ClaimRequest& applicant, const Machine& machine, const Records& claims,
                            const SelectContext& context);

 private:
  std::map<std::string, platform::Instant> last_reachable_;
};

}  // namespace gpudibs::claims
