#pragma once

#include <optional>

#include "claims/rules/accounting.hpp"

namespace gpudibs::claims {

/// Who asks for a claim, and for what.
struct ClaimRequest {
  Requester requester;
  Request request;
  Record draft;                     ///< the claim's record, without its GPUs and times
  SelectContext context{};          ///< without what claims add
  std::optional<Seconds> during{};  ///< for a hold
};

/// The request's context among these claims.
SelectContext context_for(const ClaimRequest& wanted, const Machine& machine, const Records& claims,
                          Time now);

/// The record of a claim on the picked GPUs.
Record record_for(const ClaimRequest& wanted, const Decision& decision, const SelectContext& context,
                  const Records& claims, Time now);

/// Whether each picked GPU has room in this context.
bool still_fits(const Request& request, const Decision& decision, const SelectContext& context);

}  // namespace gpudibs::claims
