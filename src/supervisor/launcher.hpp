#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/job.hpp"
#include "platform/signals.hpp"

namespace gpudibs::supervisor {

/// News that one of the job's processes has ended.
struct Exit {
  bool is_first = true;  ///< whether it is the process that we started, and not one of its descendants
  int status = 0;        ///< the exit status, or 128 plus the number of the fatal signal
  std::optional<platform::Signal> signal{};
};

/// News that the job must be stopped, with the reason and the signal to send.
struct Stop {
  Ending ending = Ending::stopped;
  std::string detail{};
  platform::Signal signal = platform::terminate_signal;
};

/// News that the job's claim was withdrawn because its GPUs were idle. The job goes on running.
struct Remark {
  std::string text;
};

/// News for the job's owner about who uses which GPU. The job and its claim go on.
struct Notice {
  std::string text;
};

using News = std::variant<std::monostate, Exit, Stop, Remark, Notice>;

struct JobProcess {
  int pid = 0;
  std::string name{};
  Seconds processor_time{};
  bool is_delay = false;  ///< a `sleep` that another of the job's processes waits for
  bool on_gpu = false;
  bool ignores_interrupt = false;
  bool has_own_supervisor = false;  ///< belongs to a sweep inside this job, and that sweep stops it
};

/// The supervisor loop's only access to processes, claims and files. The loop and the Launcher both update
/// the job's one Progress object.
class Launcher {
 public:
  virtual ~Launcher() = default;

  /// Waits in the queue for GPUs, and starts the job. Afterwards the job's Progress has the phase `running`,
  /// or else an outcome that says why the job did not start.
  virtual void start() = 0;

  /// Keeps the job's claim alive for at most `limit`, and returns the first news. A child that has exited is
  /// not reaped until the next call, so its status can be saved first.
  virtual News wait(Seconds limit) = 0;

  /// The job's processes whose exit `wait` has not yet reported, parents before their children.
  virtual std::vector<JobProcess> processes() = 0;

  virtual void signal(int pid, platform::Signal signal) = 0;

  /// Completes the outcome and gives up the claim. Called once an attempt has no process left.
  virtual void finish() = 0;

  virtual void save() = 0;
};

}  // namespace gpudibs::supervisor
