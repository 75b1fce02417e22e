#pragma once

#include <optional>

#include "platform/signals.hpp"

namespace gpudibs::supervisor {

/// The signals that a job's supervisor gets, as files to wait on. Construct it before any thread starts.
class Inbox {
 public:
  /// The signal to pass on to the job, once we have been told to stop: SIGINT for Ctrl-C, or else SIGTERM.
  [[nodiscard]] static std::optional<platform::Signal> stop_signal() {
    using platform::is_pending;
    if (is_pending(platform::interrupt_signal) || is_pending(platform::relayed_interrupt_signal))
      return platform::interrupt_signal;
    if (is_pending(platform::terminate_signal) || is_pending(platform::hang_up_signal) ||
        is_pending(platform::relayed_terminate_signal))
      return platform::terminate_signal;
    return std::nullopt;
  }

  /// Asks another supervisor to stop its job.
  static void relay(int pid, platform::Signal signal) {
    platform::send_signal(pid, signal == platform::interrupt_signal ? platform::relayed_interrupt_signal
                                                                    : platform::relayed_terminate_signal);
  }

  /// Readable from the first signal that tells us to stop.
  [[nodiscard]] const platform::File& stops() const { return stops_; }
  /// Like `stops`, but only for signals from outside gpudibs, whose sender may have signalled the job too.
  [[nodiscard]] const platform::File& outside_stops() const { return outside_stops_; }
  /// Becomes readable when a child ends, or when another process signals that it has changed the job's state
  /// file. It stays readable until `clear_wakes`.
  [[nodiscard]] const platform::File& wakes() const { return wakes_; }
  void clear_wakes() const { platform::clear_signals(wakes_); }

 private:
  platform::File stops_ = platform::watch_signals(
      {platform::interrupt_signal, platform::terminate_signal, platform::hang_up_signal,
       platform::relayed_interrupt_signal, platform::relayed_terminate_signal});
  platform::File outside_stops_ = platform::watch_signals(
      {platform::interrupt_signal, platform::terminate_signal, platform::hang_up_signal});
  platform::File wakes_ = platform::watch_signals({platform::child_signal, platform::wake_signal});
};

}  // namespace gpudibs::supervisor
