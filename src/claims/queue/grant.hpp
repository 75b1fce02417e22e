#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "claims/queue/clock.hpp"
#include "claims/rules/claim_request.hpp"
#include "claims/store/store.hpp"

namespace gpudibs::claims {

struct Grant {
  std::unique_ptr<PublishedRecord> claim;
  Decision decision;
  std::optional<Record> enclosing;  ///< the claim of the job in which the new claim was made
};

/// Picks GPUs, or none, given the live claims and a `SelectContext` in which those claims are counted.
using Decide = std::function<Decision(const Records&, SelectContext&)>;

/// Publishes a claim on the GPUs that `decide` picks, or returns nothing if it picks none. The claims are
/// then read again, and if the GPUs or the user's quota no longer have room, the claim is withdrawn and tried
/// anew. Of any claims that conflict, the last to be published sees all the others, so nothing is granted
/// twice.
std::optional<Grant> try_to_claim(Store& store, Clock& clock, const ClaimRequest& wanted,
                                  const Machine& machine, const Decide& decide);

}  // namespace gpudibs::claims
