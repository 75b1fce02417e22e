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

/// Whether the request would not fit beside `some` of the claims, even if nothing else ran.
bool is_blocked_by(const Records& some, const ClaimRequest& wanted, const Machine& machine,
                   const Records& claims, Seconds now);

/// Tracks the GPUs that a waiting request could get once the claims on them end; only these may be left idle
/// for it. GPUs that unclaimed work blocks are left out, since such work can stay for days.
class ReachableGpus {
 public:
  /// The GPUs that the waiter could get by waiting, as things stand now. `staying` are the claims that are
  /// known not to end soon.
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
