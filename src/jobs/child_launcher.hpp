#pragma once

#include <optional>
#include <string>

#include "claims/store/record_file.hpp"
#include "jobs/job_file.hpp"
#include "jobs/log_pipe.hpp"
#include "platform/wait.hpp"
#include "supervisor/inbox.hpp"
#include "supervisor/monitor.hpp"
#include "supervisor/process_finder.hpp"
#include "supervisor/terms_watch.hpp"

namespace gpudibs::jobs {

/// The job that a supervisor runs, with the job's state file and the signals that the supervisor receives. It
/// must outlive the launcher that uses it.
struct Assignment {
  std::string id;
  JobFile file;
  StoredJob job;
  Options options;
  supervisor::Inbox inbox{};
};

/// Runs a job that has a record, as a child of this process. A subclass obtains the job's claim.
class ChildLauncher : public supervisor::Launcher {
 public:
  explicit ChildLauncher(Assignment& assignment) : assignment_(assignment) {}

  supervisor::News wait(Seconds limit) override;
  std::vector<supervisor::JobProcess> processes() override;
  void signal(int pid, platform::Signal signal) override { platform::send_signal(pid, signal); }
  void finish() override;
  void save() override;

 protected:
  /// Starts the job's process, or sets the outcome to why not. `claim`, if any, must last until `finish`.
  void launch(claims::RecordFile* claim, Environment variables, const std::string& gpus,
              const std::string& log);
  /// Whether the job has been told to stop. If so, this also sets the outcome.
  bool is_called_off();

  Assignment& assignment_;
  const JobSpec& spec_ = assignment_.job.spec;
  Progress& progress_ = assignment_.job.progress;

 private:
  void prepare_folders(Environment& variables) const;
  void start_process(const Environment& variables);
  void take_over(const Environment& variables, const std::string& log);
  void begin_watching();
  supervisor::News look();
  std::optional<supervisor::Stop> news_of_stop(bool has_exited);
  [[nodiscard]] std::optional<platform::ChildExit> next_leftover_exit() const;
  void collect_reported();

  claims::RecordFile* claim_ = nullptr;
  std::optional<LogPipe> log_;
  std::optional<supervisor::Monitor> monitor_;
  std::optional<supervisor::TermsWatch> terms_;
  supervisor::ProcessFinder finder_;
  std::optional<platform::Child> standby_;
  platform::File first_ended_;
  std::optional<platform::Race> stop_or_exit_;
  std::optional<int> reported_;  // the pid of a child whose exit was reported, but which is not yet reaped
  bool first_is_reported_ = false;
  bool stop_is_reported_ = false;
  bool adopts_ = false;
};

}  // namespace gpudibs::jobs
