#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpudibs/background.hpp"
#include "model/journal_entry.hpp"
#include "model/process.hpp"

// A job as its record holds it, whether it was submitted, is a sweep, or is one of a sweep's.
namespace gpudibs {

struct Dependency {
  std::string id{};
  bool any_end = false;  ///< if false, it must succeed
};

/// What a job that is a sweep has besides.
struct SweepSpec {
  std::string folder{};
  std::string list{};       ///< the name under which its list is stored there
  std::string salt{};       ///< that of its Place
  bool foreground = false;  ///< it runs in its caller's process, which must get no signal from us
  std::optional<int> jobs{};
  bool on_slurm = false;
  std::vector<std::string> sbatch_args{};
  bool auto_memory = false;
  bool again = false;
  std::optional<std::string> sort{};
};

/// What was asked for. It has no environment, which can hold secrets.
struct JobSpec {
  std::vector<std::string> command{};
  std::string program{};  ///< the file that the command meant when it was submitted
  std::string directory{};
  std::optional<Request> request{};  ///< absent if it needs no GPU
  std::string wants{};
  std::optional<std::string> saved_machine{};
  Naming naming = Naming::numbers_where_certain;
  Terms terms{};
  int retries = 0;
  std::vector<Dependency> after{};
  Time submitted{};
  std::string parent{};  ///< the id of the job that submitted it
  std::string dir{};     ///< its own folder
  std::string result{};  ///< the path of $GPUDIBS_RESULT

  std::optional<SweepSpec> sweep{};
  std::optional<JournalEntry> trial{};  ///< for one of a sweep's jobs: its entry, without the outcome

  [[nodiscard]] bool is_foreground() const { return sweep && sweep->foreground; }
  /// Whether today's `submit` or `sweep` made this record for a supervisor. Version 1 has no `dir` or
  /// request.
  [[nodiscard]] bool is_for_supervisor() const { return !dir.empty() && !is_foreground(); }
};

enum class Phase : std::uint8_t { waiting, running, ended };

inline constexpr Names<Phase, 3> phase_names{"phase", {"waiting", "running", "ended"}};

/// What changes as a job goes on. It is all that a supervisor needs to take over from another.
struct Progress {
  Phase phase = Phase::waiting;
  Outcome outcome{};        ///< filled in as it becomes known, and true once the phase is `ended`
  std::string waits_for{};  ///< in words
  std::size_t met = 0;      ///< how many of its dependencies are behind it
  int failures = 0;         ///< how many of its retries it has used

  ProcessId supervisor{};
  ProcessId standby{};
  ProcessId process{};  ///< the first of the job's
  ProcessId log_writer{};
  std::string claim{};
  std::uint64_t log_start = 0;       ///< where this attempt's output begins
  std::optional<Seconds> kill_at{};  ///< the uptime at which its grace ends, once it has been signalled

  std::optional<SweepProgress> sweep{};
  std::string moved_to{};  ///< where a sweep's folder is, if that is no longer where it was
};

struct StoredJob {
  JobSpec spec{};
  Progress progress{};

  [[nodiscard]] JobState state() const {
    if (progress.phase == Phase::ended) return state_of(progress.outcome);
    return progress.phase == Phase::running ? JobState::running : JobState::waiting;
  }
};

/// The one message that a supervisor is sent. It inherits its environment and its working folder.
struct Order {
  enum class Task : std::uint8_t {
    keep,   ///< a claim, for a run or a hold. The files are perhaps standard error, and then the claim's
    job,    ///< a submitted job. The files are its record, and for a sweep that folder's lock
    trial,  ///< one of a sweep's jobs. The files are its record, the sweep's folder, and then the claim's
  };

  Task task = Task::keep;
  Options options{};                 ///< without callbacks
  std::vector<std::string> claim{};  ///< as `RecordFile::describe` gives it
  std::string id{};

  std::optional<int> pid{};  ///< the process that a kept claim ends with
  bool has_output = false;
  std::string dir{};  ///< a run's own folder, which is removed if it stays empty; or where a job is to work

  bool first = false;
  std::optional<std::string> queue_key{};  ///< saves a waiting job from reading the machine

  Environment variables{};  ///< a trial's
  std::string gpus{};
};

inline constexpr Names<Order::Task, 3> task_names{"task", {"keep", "job", "trial"}};

}  // namespace gpudibs
