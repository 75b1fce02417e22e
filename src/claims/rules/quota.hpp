#pragma once

#include <optional>
#include <string>

#include "claims/rules/claim_request.hpp"

// The site's limit on each user's GPUs. A share counts as its fraction, and no GPU counts twice. Claims that
// yield or are nested in another don't count.
namespace gpudibs::claims {

/// As `select`, with no more GPUs than the limit leaves.
Decision select_within_quota(const ClaimRequest& wanted, const Machine& machine, const Records& claims,
                             const SelectContext& context);

/// Why the user's own claims leave the request no room under the limit, even if nothing else ran.
std::optional<std::string> why_over_quota(const ClaimRequest& wanted, const Machine& machine,
                                          const Records& claims, Seconds now);

}  // namespace gpudibs::claims
