#pragma once

#include <functional>

#include "claims/queue/grant.hpp"
#include "jobs/child_launcher.hpp"

namespace gpudibs::jobs {

/// The launcher of a submitted job, which waits in the queue for GPUs before each attempt.
class QueueLauncher final : public ChildLauncher {
 public:
  /// `placed` is called when the job has its place in the queue or starts, and may be called again later.
  QueueLauncher(Assignment& assignment, const Order& order, std::function<void()> placed)
      : ChildLauncher(assignment),
        queue_key_(order.queue_key),
        first_(order.first),
        placed_(std::move(placed)) {}

  void start() override;
  void finish() override;

 private:
  /// Waits in the queue for the job's claim. Nothing if the job is told to stop first.
  std::optional<claims::Grant> wait_for_claim(const Request& request);

  std::optional<std::string> queue_key_;
  bool first_;
  std::function<void()> placed_;
  std::optional<claims::Grant> grant_;
};

/// The claim that a job asks for, when it needs the GPUs of `request`.
claims::ClaimRequest claim_request_of(const JobSpec& spec, const Request& request);

}  // namespace gpudibs::jobs
