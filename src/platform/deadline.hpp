#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <string>
#include <utility>

#include "gpudibs/probe.hpp"
#include "gpudibs/units.hpp"

namespace gpudibs::platform {

using SteadyClock = std::chrono::steady_clock;
using Instant = SteadyClock::time_point;

inline Instant after(Seconds delay) {
  constexpr Seconds for_ever(1e9);  // more would overflow the clock
  return SteadyClock::now() + std::chrono::duration_cast<SteadyClock::duration>(std::min(delay, for_ever));
}

/// A wait with an end, during which the caller's callbacks are served. Only time that is spent waiting
/// counts: a process that was stopped or frozen must not wake to blame a driver that had no chance to answer.
class Deadline {
 public:
  static constexpr Seconds tick_period{0.1};

  /// `options` must outlive it.
  Deadline(Seconds allowance, const Options& options)
      : allowance_(allowance), left_(allowance), options_(&options) {}

  [[nodiscard]] Seconds allowance() const { return allowance_; }

  /// When to wake from a wait, to ask `passed` and to `tick`.
  [[nodiscard]] Instant next_check() const { return after(std::min(left_, tick_period)); }

  [[nodiscard]] bool passed() {
    const Instant now = SteadyClock::now();
    left_ -= std::min<Seconds>(now - std::exchange(last_check_, now), 2 * tick_period);
    return left_.count() <= 0;
  }

  /// The same, ending in `allowance` if that is sooner.
  [[nodiscard]] Deadline within(Seconds allowance) const {
    Deadline shorter = *this;
    shorter.left_ = std::min(left_, allowance);
    shorter.last_check_ = SteadyClock::now();
    return shorter;
  }

  /// The same allowance again from now, or `at_most` if that is less.
  [[nodiscard]] Deadline restarted(Seconds at_most = Seconds::max()) const {
    return {std::min(allowance_, at_most), *options_};
  }

  /// Call about every `tick_period` of a wait. After two seconds the caller is told what it is for.
  void tick(const std::string& awaited) {
    if (options_->on_tick) options_->on_tick();
    if (!options_->on_wait || SteadyClock::now() < announce_at_ || awaited == announced_) return;
    announced_ = awaited;
    options_->on_wait("waiting for " + awaited);
  }

 private:
  Seconds allowance_;
  Seconds left_;
  Instant last_check_ = SteadyClock::now();
  Instant announce_at_ = after(Seconds(2));
  const Options* options_;
  std::string announced_;
};

}  // namespace gpudibs::platform
