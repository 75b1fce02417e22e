#pragma once

#include <optional>
#include <vector>

#include "claims/rules/claim_request.hpp"

// When waiting requests should start. Only ends that are known count, so a request may well start sooner.
namespace gpudibs::claims {

/// The GPUs for which it is known when they will have room for `head`, the request of `wanted`, soonest
/// first.
std::vector<Opening> find_openings(const Record& head, const ClaimRequest& wanted, const Machine& machine,
                                   const Records& claims, Seconds now);

/// For each of `waiters`, which are in the order of the queue, the time by which it should start, if that is
/// known. Each takes the openings that a request like it has published in `heads`, after those ahead of it.
std::vector<std::optional<Seconds>> forecast_starts(const Records& waiters, const Records& heads,
                                                    Seconds now);

}  // namespace gpudibs::claims
