#pragma once

#include <deque>
#include <string>
#include <vector>

#include "model/process.hpp"
#include "platform/deadline.hpp"
#include "platform/signals.hpp"

namespace gpudibs::jobs {

/// As `ps` shows it.
inline constexpr const char* supervisor_name = "gpudibs-superv";

/// What tells a job's processes from others.
struct JobMarks {
  ProcessId first;           ///< it and its descendants are the job's
  std::string claim;         ///< so is whatever else has this GPUDIBS_CLAIM, other than a supervisor
  bool leads_group = false;  ///< and so is the first one's process group
};

/// Stops all the processes of a job: with each of some signals in turn, and then with SIGKILL.
class Stopper {
 public:
  /// Each signal is given `patience` to work. Nothing is sent yet.
  Stopper(JobMarks job, std::deque<platform::Signal> signals, Seconds patience);

  /// Sends what is due. Returns false once no process is left, or those that are can't be killed.
  bool step();

  /// Steps until then.
  void finish();

  /// How often to call `step`.
  static constexpr Seconds period{0.02};

 private:
  void find_processes();

  JobMarks job_;
  std::deque<platform::Signal> signals_;
  Seconds patience_;
  platform::Instant next_;
  std::vector<ProcessId> processes_;
};

}  // namespace gpudibs::jobs
