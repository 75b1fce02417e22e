#pragma once

#include <optional>

#include "claim/accounting.hpp"
#include "claim/posting.hpp"

namespace gpudibs::claims {

/// Who asks for a claim, and what its record will say.
struct Applicant {
  Asker asker;
  Request request;
  Record draft;           ///< without GPUs and times
  Situation situation{};  ///< without what claims add
  std::optional<Seconds> during{};
};

struct Grant {
  Posting posting;
  Decision decision;
};

/// The applicant's situation among these claims.
Situation situation_of(const Applicant& applicant, const Machine& machine, const Records& claims);

/// Publishes a claim for a decision that was made among `claims`, and then looks again. Of any claims that
/// conflict, the last to be published sees the rest, so if the GPUs still have room it is safe. If not, it is
/// withdrawn.
std::optional<Grant> publish_and_verify(const Folder& folder, const Applicant& applicant,
                                        const Machine& machine, const Records& claims,
                                        const Situation& situation, Decision decision);

/// Sleeps for a random moment, so that rivals who both withdrew don't meet again.
void back_off(int failures);

}  // namespace gpudibs::claims
