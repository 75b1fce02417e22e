#pragma once

#include <functional>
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
  std::optional<Seconds> time_limit{};
  std::optional<int> max_gpus{};            ///< the site's limit for each user, if it applies
  bool first = false;                       ///< it joins its queue at the front
  std::function<bool(int)> is_port_free{};  ///< for a job, which gets a port
};

/// The request's context among these claims.
SelectContext context_for(const ClaimRequest& wanted, const Machine& machine, const Records& claims,
                          Seconds now);

/// The record of a claim on the picked GPUs.
Record record_for(const ClaimRequest& wanted, const Decision& decision, const SelectContext& context,
                  const Records& claims, Seconds now);

/// Takes off each GPU the memory that process `self` has there beyond its promises, such as a framework's
/// cache. That memory is no obstacle to the process's next claim.
void discount_own_memory(Machine& machine, int self, const Requester& requester, const Records& claims);

/// Whether each picked GPU has room in this context.
bool still_fits(const Request& request, const Decision& decision, const SelectContext& context);

}  // namespace gpudibs::claims
