#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "claims/queue/waiter.hpp"
#include "gpudibs/probe.hpp"
#include "gpudibs/terms.hpp"

// Getting a claim: the steps that `claim`, `hold`, `run`, sweeps and background jobs share.
namespace gpudibs {

/// A request for a claim by this process's user, nested in the claim of any job that this process runs in.
claims::ClaimRequest make_claim_request(Request request, claims::Purpose purpose, std::string command,
                                        const Terms& terms);

/// Throws InputError if one of a claim's durations, such as its time limit, is out of range.
void validate(const Terms& terms);

/// Throws InputError unless `time` is over 0 and a year at most. The message begins with `subject_must`.
void validate_duration(Seconds time, std::string_view subject_must);

/// Throws InputError if a job's request is invalid on every machine. A count of 0 is valid, and means no GPU
/// and no claim. It can't be combined with other request options, yielding, a time limit or an idle limit.
void validate_for_job(const Request& request, const Terms& terms);

inline bool may_end_early(const Terms& terms) {
  return terms.yield || terms.time_limit || terms.release_if_idle;
}

/// Whether an error means that no GPU could be had, rather than that the caller or the system is at fault.
bool calls_for_fallback(const Error& error);

/// A Waiter, which queues for a claim, using the real driver, claims folder and clock. `options` must outlive
/// it. `known_key` names the queue to join, so that the GPUs need not be read until the request's turn.
claims::Waiter make_waiter(claims::ClaimRequest wanted, const Options& options,
                           const std::optional<std::string>& known_key = std::nullopt);

/// As `make_waiter`, for a background job that has already been accepted. If the driver is broken now, this
/// does not throw: the waiter waits for the driver to work again.
claims::Waiter make_detached_waiter(claims::ClaimRequest wanted, const Options& options,
                                    const std::optional<std::string>& known_key = std::nullopt);

/// Waits in the queue until the claim is granted. Throws WaitTimeout after `timeout`.
claims::Grant acquire(claims::ClaimRequest wanted, std::optional<Seconds> timeout, const Options& options);

}  // namespace gpudibs
