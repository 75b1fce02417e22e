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
  constexpr Seconds for_ever(1e9);  // a longer delay would overflow the clock
  return SteadyClock::now() + std::chrono::duration_cast<SteadyClock::duration>(std::min(delay, for_ever));
}

/// A time limit for a wait, which also calls the progress callbacks in Options. Time during which this
/// process was stopped or frozen does not count; otherwise, on resuming, it would report a timeout of a GPU
/// driver that had no chance to answer.
class Deadline {
 public:
  static constexpr Seconds tick_period{0.1};

  /// `options` must outlive the deadline.
  Deadline(Seconds allowance, const Options& options)
      : allowance_(allowance), left_(allowance), options_(&options) {}

  [[nodiscard]] Seconds allowance() const { return allowance_; }

  /// When a waiting caller should next wake up, to call `passed` and `tick`.
  [[nodiscard]] Instant next_check() const { return after(std::min(left_, tick_period)); }

  [[nodiscard]] bool passed() {
    const Instant now = SteadyClock::now();
    left_ -= std::min<Seconds>(now - std::exchange(last_check_, now), 2 * tick_period);
    return left_.count() <= 0;
  }

  /// Leaves the time since the last check uncounted.
  void skip() { last_check_ = SteadyClock::now(); }

  /// A copy of this deadline that has at most `allowance` left.
  [[nodiscard]] Deadline within(Seconds allowance) const {
    Deadline shorter = *this;
    shorter.left_ = std::min(left_, allowance);
    shorter.last_check_ = SteadyClock::now();
    return shorter;
  }

  /// A new deadline that starts now, with this one's original time limit, or `at_most` if that is less.
  [[nodiscard]] Deadline restarted(Seconds at_most = Seconds::max()) const {
    return {std::min(allowance_, at_most), *options_};
  }

  /// Calls `on_tick`, and after two seconds tells `on_wait` what is `awaited`. Call it every `tick_period`.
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
