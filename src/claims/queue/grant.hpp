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
  std::optional<Record> enclosing;  ///< the claim that it is nested in
};

/// Picks GPUs, or none, given the live claims and the request's context among them.
using Decide = std::function<Decision(const Records&, SelectContext&)>;

/// The step on which all safety rests: decide, publish the claim, and then read the claims again. Of any
/// claims that conflict, the last to be published sees all the others. So if the GPUs still have room, the
/// claim is safe. If not, it is withdrawn, and the step is repeated. Returns nothing if `decide` picks no
/// GPU.
std::optional<Grant> try_to_claim(Store& store, Clock& clock, const ClaimRequest& wanted,
                                  const Machine& machine, const Decide& decide);

}  // namespace gpudibs::claims
