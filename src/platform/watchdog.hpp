#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "platform/deadline.hpp"

namespace gpudibs::platform {

/// Delivers a task's result. It runs on the caller's thread, and only if the task returned in time, so it may
/// touch the caller's stack.
using Publish = std::function<void()>;

/// Work that can block for ever, as a call into a driver can.
struct Task {
  /// What the task waits for, as words to follow "waiting for". While a task is stuck past its deadline, no
  /// other with the same words is started, or each reading of a hung driver would leak another thread.
  std::string awaited;
  /// The work. It runs on a thread that may outlive the caller, so it must own all that it uses.
  std::function<Publish()> run;
};

/// Runs the tasks in order on one worker thread. If that is slow, each remaining task gets its own thread, so
/// a hung task blocks no other. Tasks still running at the deadline are abandoned. Rethrows tasks' errors.
void run_watched(std::vector<Task> tasks, Deadline deadline);

/// Whether a task of this process has missed its deadline, and has still not returned.
bool has_stuck_tasks();

/// Calls `run` on a worker thread, so it must own all that it uses. Nothing if it misses the deadline.
template <class Run>
auto call_watched(const std::string& awaited, const Deadline& deadline, const Run& run) {
  std::optional<decltype(run())> result;
  const auto task = [&result, run]() -> Publish { return [&result, answer = run()] { result = answer; }; };
  run_watched({{awaited, task}}, deadline);
  return result;
}

}  // namespace gpudibs::platform
