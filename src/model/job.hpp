#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpudibs/background.hpp"
#include "model/journal_entry.hpp"
#include "model/process.hpp"

// What a job's record holds, for a submitted job, a sweep, or one of a sweep's jobs.
namespace gpudibs {

struct Dependency {
  std::string id{};
  bool any_end = false;  ///< any end of the job `id` will do; if false, that job must succeed
};

/// The settings that only a sweep has, besides those of every job.
struct SweepSpec {
  std::string folder{};
  std::string list{};       ///< the name of the sweep's list of jobs, in the folder's lists/
  std::string salt{};       ///< goes into the keys of the sweep's jobs; see Place::salt
  bool foreground = false;  ///< the sweep runs in its caller's process, which we must not signal
  std::optional<int> jobs{};
  bool on_slurm = false;
  std::vector<std::string> sbatch_args{};
  bool auto_memory = false;
  bool again = false;
  std::optional<std::string> sort{};
};

/// A job as it was submitted. The environment is left out, since it can hold secrets.
struct JobSpec {
  std::vector<std::string> command{};
  std::string program{};  ///< the file that the command meant when it was submitted
  std::string directory{};
  std::optional<Request> request{};  ///< absent if the job needs no GPU
  std::string wants{};
  std::optional<std::string> saved_machine{};
  Naming naming = Naming::numbers_where_certain;
  Terms terms{};
  int retries = 0;
  std::vector<Dependency> after{};
  Time submitted{};
  std::string parent{};  ///< the id of the job that submitted this one, if any
  std::string dir{};     ///< the job's own folder, $GPUDIBS_JOB_DIR
  std::string result{};  ///< the path of $GPUDIBS_RESULT

  std::optional<SweepSpec> sweep{};
  std::optional<JournalEntry> trial{};  ///< for one of a sweep's jobs: its journal entry, less the outcome

  [[nodiscard]] bool is_foreground() const { return sweep && sweep->foreground; }
  /// False for a sweep in the foreground, and for a record of version 1, which has no `dir` or request.
  [[nodiscard]] bool is_for_supervisor() const { return !dir.empty() && !is_foreground(); }
};

enum class Phase : std::uint8_t { waiting, running, ended };

template <>
inline constexpr Names<Phase, 3> names_of<Phase>{"phase", {"waiting", "running", "ended"}};

/// The part of a job's record that changes. It is all that a supervisor needs to take over from another.
struct Progress {
  Phase phase = Phase::waiting;
  Outcome outcome{};        ///< filled in bit by bit, and final once the phase is `ended`
  std::string waits_for{};  ///< what the job is waiting for, as `gpudibs jobs` shows it
  std::size_t met = 0;      ///< how many of the job's dependencies have been met
  int failures = 0;         ///< how many of its retries the job has used

  ProcessId supervisor{};
  ProcessId standby{};
  ProcessId process{};  ///< the process that was started for the job's command
  ProcessId log_writer{};
  std::string claim{};
  std::uint64_t log_start = 0;       ///< the offset in the log at which this attempt's output begins
  std::optional<Seconds> kill_at{};  ///< the uptime at which a job that was told to stop gets SIGKILL

  std::optional<SweepProgress> sweep{};
  std::string moved_to{};  ///< the present path of a sweep's folder, if that has been moved
};

struct StoredJob {
  JobSpec spec{};
  Progress progress{};

  [[nodiscard]] JobState state() const {
    if (progress.phase == Phase::ended) return state_of(progress.outcome);
    return progress.phase == Phase::running ? JobState::running : JobState::waiting;
  }
};

/// The one message that tells a new supervisor what to do. Its environment and working folder are inherited.
struct Order {
  enum class Task : std::uint8_t {
    keep,   ///< keep the claim of a run or a hold. Inherits stderr if `has_output`, then the claim's files
    job,    ///< run a submitted job. Inherits its record, then for a sweep the lock on its folder
    trial,  ///< run one of a sweep's jobs. Inherits its record, the sweep's folder, then the claim's files
  };

  Task task = Task::keep;
  Options options{};                 ///< the caller's options, without their callbacks
  std::vector<std::string> claim{};  ///< the claim to take over, as `RecordFile::describe` gives it
  std::string id{};

  std::optional<int> pid{};  ///< the process that a kept claim ends with
  bool has_output = false;
  std::string dir{};  ///< a job's working folder; or a run's own folder, to be removed if it stays empty

  bool first = false;
  std::optional<std::string> queue_key{};  ///< names the job's queue, so that joining it needs no driver

  Environment variables{};  ///< the GPU mask and claim variables for one of a sweep's jobs
  std::string gpus{};
};

template <>
inline constexpr Names<Order::Task, 3> names_of<Order::Task>{"task", {"keep", "job", "trial"}};

}  // namespace gpudibs
