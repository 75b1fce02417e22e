#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "claims/queue/waiter.hpp"
#include "gpudibs/probe.hpp"

namespace gpudibs::claims {

/// Reports a request's place in the queue, and what blocks it. `Options::on_wait` is called at the start, and
/// when those change. `Options::on_long_wait` is called once if the wait lasts, and again at the first outage
/// (such as a failing driver) and at the first deadlock.
class WaitReporter {
 public:
  explicit WaitReporter(const Options& options) : tell_(options.on_wait), tell_once_(options.on_long_wait) {}

  void update(Waiter& waiter);

 private:
  enum class Trouble : std::uint8_t { none, outage, cycle };

  void tell_changes(Waiter& waiter);

  std::function<void(const std::string&)> tell_;
  std::function<void(const std::string&)> tell_once_;
  Trouble trouble_ = Trouble::none;
  std::set<Trouble> told_once_;
  std::size_t place_ = 0;
  std::string obstacles_;
  Seconds next_update_ = Seconds::min();
  Seconds next_details_ = Seconds::min();
};

/// Blocks until the waiter's claim is granted. Throws WaitTimeout once `timeout` has passed.
Grant wait_for_grant(Waiter& waiter, std::optional<Seconds> timeout, const Options& options);

}  // namespace gpudibs::claims
