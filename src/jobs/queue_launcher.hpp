#pragma once

#include <functional>

#include "claims/queue/grant.hpp"
#include "jobs/child_launcher.hpp"

namespace gpudibs::jobs {

/// For a submitted job, which waits in the queue before each attempt.
class QueueLauncher final : public ChildLauncher {
 public:
  /// `placed` is called once the job has its place, or has started, and perhaps again later.
  QueueLauncher(Assignment& assignment, const Order& order, std::function<void()> placed)
      : ChildLauncher(assignment),
        job_(assignment),
        queue_key_(order.queue_key),
        first_(order.first),
        placed_(std::move(placed)) {}

  void start() override;
  void finish() override;

 private:
  /// Nothing if the job is called off.
  std::optional<claims::Grant> wait_for_claim(const Request& request);

  Assignment& job_;
  std::optional<std::string> queue_key_;
  bool first_;
  std::function<void()> placed_;
  std::optional<claims::Grant> grant_;
};

/// The claim that a job with a request asks for.
claims::ClaimRequest claim_request_of(const JobSpec& spec, const Request& request);

}  // namespace gpudibs::jobs
