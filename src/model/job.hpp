#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpudibs/background.hpp"
#include "model/journal_entry.hpp"
#include "model/process.hpp"

// What is stored in the file ("record") of a submitted job, of a sweep, or of one of a sweep's jobs.
namespace gpudibs {

struct Dependency {
  std::string id{};
  bool any_end = false;  ///< job `id` need only end, even in failure; if false, it must succeed
};

/// The settings that only a sweep has, besides those of every job.
struct SweepSpec {
  std::string folder{};
  std::string list{};  ///< the name under which the sweep's list of jobs is stored in `folder`/lists/
  /// Hashed into each job's identity, so one command run in two folders counts as two jobs. See Place::salt.
  std::string salt{};
  /// The sweep ends with the process that asked for it. It may run inside that process, so gpudibs must not
  /// send it signals.
  bool foreground = false;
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
  std::string program{};  ///< the path of the program that `command` resolved to at submission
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
  std::string result{};  ///< the file to which the job may write its results, $GPUDIBS_RESULT
  std::string
      frozen{};  ///< the frozen copy of the code that the job runs; empty if it runs the project's own
  std::string notify{};  ///< the shell command to run when the job ends, if any

  std::optional<SweepSpec> sweep{};
  /// Only for one of a sweep's jobs: its entry for the sweep's journal, with the outcome not yet filled in.
  std::optional<JournalEntry> trial{};

  /// The request for which the job needs a claim. Nothing if it has no request, or asks for 0 GPUs.
  [[nodiscard]] std::optional<Request> request_to_claim() const {
    return request && request->count != 0 ? request : std::nullopt;
  }
  [[nodiscard]] bool is_foreground() const { return sweep && sweep->foreground; }
  /// Whether a supervisor process can run this job. False for a sweep in the foreground, and for a job stored
  /// in format version 1, which has no `dir` or request.
  [[nodiscard]] bool is_for_supervisor() const { return !dir.empty() && !is_foreground(); }
};

enum class Phase : std::uint8_t { waiting, running, ended };

template <>
inline constexpr Names<Phase, 3> names_of<Phase>{"phase", {"waiting", "running", "ended"}};

/// The changing part of a job's stored state. If the process that supervises the job dies, this is all that a
/// new one needs to take over.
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
  std::optional<Seconds> kill_at{};  ///< when a job that was told to stop gets SIGKILL, as time since boot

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

/// The one message that tells a newly started supervisor process what to do. It holds no environment, since
/// the process inherits that, and its working folder, from its parent.
struct Order {
  enum class Task : std::uint8_t {
    /// Keep alive a GPU claim made by `gpudibs run` or `gpudibs hold`. The supervisor is passed these open
    /// files: the caller's stderr if `has_output`, then the claim's files.
    keep,
    /// Run a submitted job. The supervisor is passed these open files: the job's state file, then for a sweep
    /// the lock file of the sweep's folder.
    job,
    /// Run one of a sweep's jobs. The supervisor is passed these open files: the job's state file, the
    /// sweep's folder, then the GPU claim's files.
    trial,
    /// Run a GrowingSweep. The supervisor is passed these open files: the sweep's state file, the lock file
    /// of its folder, then the file of its caller's orders.
    grow,
  };

  Task task = Task::keep;
  Options options{};                 ///< the caller's options, without their callbacks
  std::vector<std::string> claim{};  ///< identifies the GPU claim that the supervisor takes over
  std::string id{};

  std::optional<int> pid{};  ///< for Task::keep and Task::grow: the task ends with this process
  bool has_output = false;
  /// For Task::job: the job's working folder. For Task::keep: the folder made for the command's files, which
  /// is removed if it is still empty when the command has ended.
  std::string dir{};

  bool first = false;
  /// Names the queue in which the job waits for GPUs. The submitter works it out, so that the supervisor can
  /// join the queue without loading the GPU driver.
  std::optional<std::string> queue_key{};

  Environment variables{};  ///< for a sweep's job: CUDA_VISIBLE_DEVICES and others naming its claim
  std::string gpus{};
};

template <>
inline constexpr Names<Order::Task, 4> names_of<Order::Task>{"task", {"keep", "job", "trial", "grow"}};

}  // namespace gpudibs
