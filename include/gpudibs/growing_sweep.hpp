#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpudibs/sweep.hpp"

namespace gpudibs {

/// A change in a GrowingSweep. A job's end is told once, when the job will not run again.
struct SweepNews {
  std::size_t number = 0;  ///< the job's number, from 1; or 0 for the sweep itself
  /// For a job: `running` at the start of each attempt, or how it ended. For the sweep: `waiting` if it has
  /// long waited for GPUs, or `failed` if it gives up.
  JobState state = JobState::waiting;
  bool exited = false;  ///< the job ended by itself, and was not stopped
  std::string text{};   ///< why the job did not succeed, or why the sweep waits or gives up
};

/// A sweep that is given its jobs one at a time, and that does not outlive this object or this process.
/// Python's Executor is built on it. A helper process runs the jobs, in the environment and working folder
/// that this process had when it made the sweep. Each job runs once, apart from `Sweep::retries`, giving way,
/// and getting more memory.
///
/// Any thread may call `add`, `cancel`, `close` and `stop`, while one thread calls `next`.
class GrowingSweep {
 public:
  /// Each job runs `command`, followed by the job's number. `name` stands for the sweep among the user's
  /// jobs. `settings.out` must name a new, private folder, which is deleted with the sweep, apart from what
  /// jobs leave in their own folders. Throws as `sweep` does.
  GrowingSweep(const Request& request, const std::vector<std::string>& command, const std::string& name,
               const Sweep& settings, const Options& options = {});
  GrowingSweep(const GrowingSweep&) = delete;
  GrowingSweep& operator=(const GrowingSweep&) = delete;
  /// Stops the jobs that are left, and waits for them. In a forked child it does nothing.
  ~GrowingSweep();

  /// The sweep's id among the user's jobs.
  [[nodiscard]] const std::string& id() const;

  /// Queues the job with the next number. Throws Error.
  void add();
  /// Keeps a job from starting. Throws Error.
  void cancel(std::size_t number);
  /// Lets the sweep end once the jobs that it has been given have ended.
  void close();
  /// Interrupts the running jobs as Ctrl-C would, and starts no more. Those that never start get no news.
  void stop();

  /// Waits up to `limit` for news.
  std::optional<SweepNews> next(Seconds limit);
  /// Whether `next` has given all the news that there will be.
  [[nodiscard]] bool has_ended() const;
  /// Does the destructor's work now. Only `id` and `has_ended` have any effect afterwards.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpudibs
