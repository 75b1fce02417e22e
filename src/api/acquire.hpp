#pragma once

#include <optional>
#include <string>

#include "claims/queue/waiter.hpp"
#include "gpudibs/probe.hpp"

// What `claim`, `hold`, `run` and sweeps share.
namespace gpudibs {

/// For this process's user, within the job that it may be running in.
claims::ClaimRequest make_claim_request(Request request, claims::Purpose purpose, std::string command);

/// A waiter on the real driver, folder and clock. `options` must outlive it.
claims::Waiter make_waiter(claims::ClaimRequest wanted, const Options& options);

/// Waits for a grant. Throws WaitTimeout.
claims::Grant acquire(claims::ClaimRequest wanted, std::optional<Seconds> timeout, const Options& options);

}  // namespace gpudibs
