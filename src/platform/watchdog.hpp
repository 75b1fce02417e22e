#pragma once

#include <functional>
#include <string>
#include <vector>

#include "platform/deadline.hpp"

namespace gpudibs::platform {

/// Hands a task's result over. It runs on the calling thread, and only if the task returned in time, so it
/// may touch the caller's stack.
using Publish = std::function<void()>;

/// Work that can block for ever, as a call into a driver can.
struct Task {
  /// Completes "waiting for ...". While a task that missed its deadline has not returned, no other with the
  /// same words is tried, or each probe would lose a thread to it.
  std::string awaited;
  /// Runs on a worker, which may outlive the caller: it must own all that it uses.
  std::function<Publish()> run;
};

/// Runs the tasks in order on one worker thread. If that is slow, each that is left gets its own, so a hung
/// task hides no other. At the deadline, those that still run are left behind. Rethrows what a task throws.
void run_watched(std::vector<Task> tasks, Deadline deadline);

}  // namespace gpudibs::platform
