#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "platform/deadline.hpp"

namespace gpudibs::platform {

/// Hands a step's result to the caller. It runs only while the caller still waits, so unlike a step it may
/// touch the caller's stack.
using Publish = std::function<void()>;

/// Numbered steps that can block for ever, as calls into a driver can.
struct Steps {
  /// Runs on the worker, which may outlive the caller: it must own all that it uses.
  std::function<Publish(std::size_t)> run;
  /// How many there are. Publishing may change it.
  std::function<std::size_t()> count;
  std::function<Seconds(std::size_t)> allowance;
  /// Completes "waiting for ...". While a step that was left behind has not returned, no other with the same
  /// words is tried, or each probe would lose a thread to it.
  std::function<std::string(std::size_t)> describe;
  /// Told of each step that overran its allowance or the deadline, or was not tried for that reason.
  std::function<void(std::size_t)> abandoned = [](std::size_t /*step*/) {};
};

/// Runs the steps in order on one worker thread. A step that overruns is left behind with its thread, and a
/// new one takes the rest. Returns at the deadline at the latest, and rethrows what a step throws.
void run_watched(const Steps& steps, Deadline& deadline);

}  // namespace gpudibs::platform
