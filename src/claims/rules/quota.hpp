#pragma once

#include <optional>
#include <string>

#include "claims/rules/claim_request.hpp"

// The site's limit on each user's GPUs. A share counts as its fraction, and no GPU counts twice. Claims that
// yield or are nested in another don't count.
namespace gpudibs::claims {

/// Whether the site's limit for each user allows `claim`, which is for `wanted`, beside the `others`.
bool is_within_quota(const ClaimRequest& wanted, const Record& claim, const Records& others);

/// Picks as `select` does, but no more GPUs than the site's limit for each user still allows.
Decision select_within_quota(const ClaimRequest& wanted, const Machine& machine, const Records& claims,
                             const SelectContext& context);

/// Says why the site's limit for each user blocks the request; nothing if the limit does not block it.
std::optional<std::string> why_over_quota(const ClaimRequest& wanted, const Machine& machine,
                                          const Records& claims, Seconds now);

}  // namespace gpudibs::claims
