#pragma once

#include <functional>
#include <optional>

#include "claims/rules/accounting.hpp"

namespace gpudibs::claims {

/// Who asks for a claim, and for what.
struct ClaimRequest {
  Requester requester;
  Request request;
  Record draft;                     ///< the record to publish, still without its GPUs and times
  SelectContext context{};          ///< the inputs of the selection, before claims are counted
  std::optional<Seconds> during{};  ///< how long a `gpudibs hold` lasts; absent for other claims
  std::optional<Seconds> time_limit{};
  std::optional<int> max_gpus{};            ///< the site's limit on each user's GPUs, if it applies
  bool first = false;                       ///< the request goes before its user's other waiting requests
  std::function<bool(int)> is_port_free{};  ///< tests a TCP port; unset if the claim needs no port
};

/// The request's `SelectContext`, with these claims counted.
SelectContext context_for(const ClaimRequest& wanted, const Machine& machine, const Records& claims,
                          Seconds now);

/// The record of a claim on the picked GPUs.
Record record_for(const ClaimRequest& wanted, const Decision& decision, const SelectContext& context,
                  const Records& claims, Seconds now);

/// Counts as free the memory that process `self` has on each GPU beyond what it has claimed, such as a
/// framework's cache, so that this memory does not block the process's next claim.
void discount_own_memory(Machine& machine, int self, const Requester& requester, const Records& claims);

/// Whether every GPU that `decision` picked still has room for the request, given the claims in `context`.
bool still_fits(const Request& request, const Decision& decision, const SelectContext& context);

}  // namespace gpudibs::claims
