#pragma once

#include "jobs/job_spec.hpp"

namespace gpudibs::jobs {

/// A forked process that runs a job, keeps its claim, and records its end, even if the sweep is killed. Then
/// it waits for the next: a fork costs more the more memory there is, so one for each job would slow a long
/// sweep.
class Supervisor {
 public:
  explicit Supervisor(const Journal& journal);
  Supervisor(Supervisor&&) noexcept = default;
  Supervisor& operator=(Supervisor&&) = delete;

  /// One that has a job sees it to its end, and is not waited for.
  ~Supervisor();

  [[nodiscard]] int pid() const { return pid_; }

  /// Becomes ready when its job has ended, or it has.
  [[nodiscard]] int descriptor() const { return channel_.get(); }

  /// Gives it a packed JobSpec. False, with errno set, if it has gone.
  [[nodiscard]] bool start(const platform::Parcel& charge);

  /// Sends the job's process group this signal, then SIGTERM, and then SIGKILL, five seconds apart.
  void stop(int signal) const;

  void report_memory(Bytes used);

  /// Once it is ready: the errno with which it failed to record the end, or 0.
  [[nodiscard]] int finish();

 private:
  int pid_ = 0;
  platform::Fd channel_;
  bool busy_ = false;
  Bytes peak_ = 0;
};

}  // namespace gpudibs::jobs
