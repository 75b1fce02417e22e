#pragma once

#include <optional>
#include <string>

#include "claims/queue/waiter.hpp"
#include "gpudibs/probe.hpp"

// What `claim`, `hold`, `run` and sweeps share.
namespace gpudibs {

/// An applicant for this process's user, in the job that it may be running in.
claims::ClaimRequest apply_for(Request request, claims::Purpose purpose, std::string command);

/// `options` must outlive the waiter.
claims::Waiter make_waiter(claims::ClaimRequest applicant, const Options& options);

/// Tells the caller where a waiter stands: at first, and then whenever that changes.
class Announcer {
 public:
  explicit Announcer(const Options& options) : tell_(options.on_wait) {}

  void update(claims::Waiter& waiter);

 private:
  std::function<void(const std::string&)> tell_;
  std::optional<std::size_t> place_ = 0;
  std::string obstacles_;
  platform::Instant next_;
  platform::Instant next_details_;
};

/// Waits for a grant, telling `options.on_wait` of the place in the queue. Throws WaitTimeout.
claims::Grant acquire(claims::ClaimRequest applicant, std::optional<Seconds> timeout, const Options& options);

/// What a child needs to see the same machine and the same claims as we do.
Environment inherited_settings(const claims::FolderLocation& place, const Options& options);

/// All the variables that a job gets with a claim.
Environment job_environment(const Decision& decision, const std::string& id, Naming naming,
                            const Environment& inherited);

}  // namespace gpudibs
