#pragma once

#include <optional>
#include <string>

#include "claims/rules/claim_request.hpp"
#include "gpudibs/errors.hpp"

namespace gpudibs::claims {

/// Describes the fault behind `error`, such as a failing driver or a lost GPU, if a waiting request can wait
/// for its repair. `error` came from reading the machine, or from checking that it can meet `wanted`. Nothing
/// if `machine` is healthy, and simply has no such GPUs any more.
std::optional<std::string> awaited_repair(const Error& error, const ClaimRequest& wanted,
                                          const Machine& machine);

}  // namespace gpudibs::claims
