#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/job.hpp"
#include "platform/signals.hpp"

namespace gpudibs::supervisor {

/// One of the job's processes has ended.
struct Exit {
  bool is_first = true;  ///< the one that was started, rather than one that it left behind
  int status = 0;        ///< as a shell gives it
  std::optional<platform::Signal> signal{};
};

/// The job must be stopped.
struct Stop {
  Ending ending = Ending::stopped;
  std::string detail{};
  platform::Signal signal = platform::terminate_signal;
};

/// Something for the job's owner to know, which changes nothing.
struct Remark {
  std::string text;
};

using News = std::variant<std::monostate, Exit, Stop, Remark>;

struct JobProcess {
  int pid = 0;
  std::string name{};
  Seconds processor_time{};
  bool is_delay = false;  ///< a `sleep` that another of the job's processes waits for
  bool on_gpu = false;
  bool ignores_interrupt = false;
  bool has_own_supervisor = false;  ///< it is a job of a sweep that this job runs, so that sweep stops it
};

/// All that the supervisor's loop does to the world. A launcher shares the job's Progress with the loop.
class Launcher {
 public:
  /// Waits for the job's turn, and starts it. The phase is then `running`, or else the outcome says why not.
  virtual void start() = 0;

  /// Keeps the job's claim for `limit` at most, and returns what happens first. An exit stays with the system
  /// until the next call, so there is time to save it.
  virtual News wait(Seconds limit) = 0;

  /// Those whose exit `wait` has yet to report, parents before their children.
  virtual std::vector<JobProcess> processes() = 0;

  virtual void signal(int pid, platform::Signal signal) = 0;

  /// Once an attempt has no process left: completes the outcome, and gives up the claim.
  virtual void finish() = 0;

  virtual void save() = 0;

 protected:
  ~Launcher() = default;
};

}  // namespace gpudibs::supervisor
