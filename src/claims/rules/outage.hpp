#pragma once

#include <optional>
#include <string>

#include "claims/rules/claim_request.hpp"
#include "gpudibs/errors.hpp"

namespace gpudibs::claims {

/// The fault that a waiter can wait out, in words, after `error` came from reading the machine or from asking
/// whether it can meet the request. Nothing if `machine` is healthy, and simply has no such GPUs any more.
std::optional<std::string> awaited_repair(const Error& error, const ClaimRequest& wanted,
                                          const Machine& machine);

}  // namespace gpudibs::claims
