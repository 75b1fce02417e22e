#pragma once

#include <optional>
#include <system_error>

#include "claims/store/record_file.hpp"
#include "jobs/background/job_file.hpp"
#include "jobs/background/order.hpp"
#include "jobs/job_spec.hpp"
#include "platform/child.hpp"

// Starting a supervisor: the small process that keeps one claim alive for a run, a hold or a sweep's job,
// whatever becomes of its caller. It is the `gpudibs` program, or a fork of this process where that can't be
// found. supervise.hpp is the other side. Both ways of starting one throw Error, and leave the claim as it
// was, if they fail.
namespace gpudibs::jobs {

/// The supervisor keeps the claim until process `pid` ends, the claim's time is up, or it is revoked. It is
/// nobody's child, so a job that replaces this process finds no child that it does not know of. It holds the
/// claim to its Terms, and says so on such a job's standard error.
void start_detached_supervisor(claims::RecordFile& claim, std::optional<int> pid, const Options& options);

/// The supervisor takes over the job's file. Returns once the job has its place in the queue.
void start_background_supervisor(const JobOrder& order, const JobFile& file);

/// A supervisor that starts a sweep's job, and writes its end to the journal.
class Supervisor {
 public:
  /// `log` and `attempt` must be locked. They stay so until the job's end is in the journal.
  Supervisor(claims::RecordFile& claim, const JobSpec& job, const platform::File& log,
             const platform::File& attempt, const Journal& journal, const Options& options);

  [[nodiscard]] int pid() const { return process_.pid(); }

  /// Becomes ready when the job has ended, or the supervisor was killed.
  [[nodiscard]] const platform::File& channel() const { return channel_; }

  /// Has the job's processes sent this signal, then SIGTERM, and then SIGKILL, five seconds apart.
  void stop(platform::Signal signal) const;

  /// The largest amount goes into the journal.
  void report_memory(Bytes used);

  /// Once the channel is ready: waits for the supervisor to exit. Returns why it could not write the journal.
  [[nodiscard]] std::error_code finish();

 private:
  platform::File channel_;
  platform::Child process_;
  Bytes peak_ = 0;
};

}  // namespace gpudibs::jobs
