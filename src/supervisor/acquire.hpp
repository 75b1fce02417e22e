#pragma once

#include <optional>
#include <string>

#include "claims/queue/waiter.hpp"
#include "gpudibs/probe.hpp"
#include "gpudibs/terms.hpp"

// What `claim`, `hold`, `run`, sweeps and background jobs share.
namespace gpudibs {

/// The most that a hold, a time limit or a grace may last.
inline constexpr Seconds longest_term{365 * 86400};

/// For this process's user, within the job that it may be running in.
claims::ClaimRequest make_claim_request(Request request, claims::Purpose purpose, std::string command,
                                        const Terms& terms);

/// Throws InputError.
void validate(const Terms& terms);

/// Whether an error means that no GPU could be had, rather than that the caller or the system is at fault.
bool calls_for_fallback(const Error& error);

/// A waiter on the real driver, folder and clock. `options` must outlive it. `known_key` is as for Waiter.
claims::Waiter make_waiter(claims::ClaimRequest wanted, const Options& options,
                           const std::optional<std::string>& known_key = std::nullopt);

/// Waits for a grant. Throws WaitTimeout.
claims::Grant acquire(claims::ClaimRequest wanted, std::optional<Seconds> timeout, const Options& options);

}  // namespace gpudibs
