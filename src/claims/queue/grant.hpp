#pragma once

#include <optional>

#include "claims/rules/accounting.hpp"
#include "claims/store/record_file.hpp"

namespace gpudibs::claims {

/// Who asks for a claim, and what its record will say.
struct ClaimRequest {
  Requester requester;
  Request request;
  Record draft;             ///< without GPUs and times
  SelectContext context{};  ///< without what claims add
  std::optional<Seconds> during{};
};

struct Grant {
  RecordFile posting;
  Decision decision;
};

/// The applicant's context among these claims.
SelectContext context_for(const ClaimRequest& applicant, const Machine& machine, const Records& claims);

/// Publishes a claim for a decision that was made among `claims`, and then looks again. Of any claims that
/// conflict, the last to be published sees the rest, so if the GPUs still have room it is safe. If not, it is
/// withdrawn.
std::optional<Grant> publish_and_verify(const Folder& folder, const ClaimRequest& applicant,
                                        const Machine& machine, const Records& claims,
                                        const SelectContext& context, Decision decision);

/// Sleeps for a random moment, so that rivals who both withdrew don't meet again.
void back_off(int failures);

}  // namespace gpudibs::claims
