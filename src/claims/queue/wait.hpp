#pragma once

#include <functional>
#include <optional>
#include <string>

#include "claims/queue/waiter.hpp"
#include "gpudibs/probe.hpp"

namespace gpudibs::claims {

/// Reports a waiter's place and obstacles to `Options::on_wait`: at first, and whenever they change.
class WaitReporter {
 public:
  explicit WaitReporter(const Options& options)
      : tell_(options.on_wait), tell_self_blocked_(options.on_self_blocked) {}

  void update(Waiter& waiter);

 private:
  std::function<void(const std::string&)> tell_;
  std::function<void(const std::string&)> tell_self_blocked_;
  std::size_t place_ = 0;
  std::string obstacles_;
  Seconds next_update_ = Seconds::min();
  Seconds next_details_ = Seconds::min();
};

/// Blocks until the waiter's claim is granted. Throws WaitTimeout once `timeout` has passed.
Grant wait_for_grant(Waiter& waiter, std::optional<Seconds> timeout, const Options& options);

}  // namespace gpudibs::claims
