#pragma once

#include <optional>
#include <string>

#include "jobs/stopper.hpp"
#include "jobs/terms_watch.hpp"
#include "platform/child.hpp"

namespace gpudibs::jobs {

struct JobEnd {
  enum class Cause : std::uint8_t { exit, stopped, evicted, time_limit };

  int status = 0;
  Cause cause = Cause::exit;
  std::string note{};
};

/// As a shell reports it.
JobEnd failure_to_start(const platform::Command& command, std::error_code error);

/// A job that this process has started, and whose claim it keeps.
class RunningJob {
 public:
  /// `claim` is null for a job that needs no GPU, and must otherwise outlive this. `source` is as for
  /// TermsWatch. Throws std::system_error.
  RunningJob(const platform::Command& command, const Environment& variables, const platform::File& log,
             claims::RecordFile* claim, const std::optional<std::string>& source);

  [[nodiscard]] const JobMarks& marks() const { return marks_; }
  bool has_ended() { return process_.status().has_value(); }

  /// Keeps the claim and holds it to its terms, for half a second at most. Returns early if the job ends, and
  /// with true if `other` is ready.
  bool wait(const platform::File& other);

  /// Unless it is being stopped already.
  void stop(std::deque<platform::Signal> signals, Seconds patience);

  /// Once it has ended: stops the processes that it left, which would keep its GPUs.
  JobEnd finish();

 private:
  claims::RecordFile* claim_;
  platform::Child process_;
  JobMarks marks_;
  platform::File ended_;
  std::optional<TermsWatch> terms_;
  std::optional<Stopper> stopper_;
  JobEnd end_;
};

}  // namespace gpudibs::jobs
