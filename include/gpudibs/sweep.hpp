#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gpudibs/decision.hpp"
#include "gpudibs/probe.hpp"
#include "gpudibs/request.hpp"
#include "gpudibs/terms.hpp"

namespace gpudibs {

struct GridAxis {
  std::string name;
  std::vector<std::string> values;
};

/// Reads `lr=0.1,0.01` or `seed=1..5`. A comma that is escaped, `\,`, or in brackets is part of its value.
GridAxis parse_axis(std::string_view text);

struct JobTable;

/// A sweep's jobs, each made when it is asked for. The factories throw InputError.
class JobList {
 public:
  static constexpr std::size_t limit = 1'000'000;

  /// A whole command for bash on each line, in at most 1 GiB. `-` is standard input.
  static JobList from_file(const std::string& path, const Options& options = {});
  static JobList from_lines(std::string_view lines);

  /// The product of the axes, the last varying fastest, with each value in place of `{name}`. No shell is
  /// used.
  static JobList from_grid(std::vector<GridAxis> axes, std::vector<std::string> command);

  /// A job for each row of a CSV file, whose columns are the placeholders; and with `axes`, for each of their
  /// values too.
  static JobList from_rows(const std::string& path, std::vector<std::string> command,
                           std::vector<GridAxis> axes = {}, const Options& options = {});

  /// For the library, which stores lists.
  explicit JobList(JobTable table);
  [[nodiscard]] const JobTable& table() const { return *table_; }

  [[nodiscard]] std::size_t size() const;

  /// `{dir}`, the job's own folder, is filled in only when the job starts.
  [[nodiscard]] std::vector<std::string> command(std::size_t index) const;

  /// As it would be typed into a shell.
  [[nodiscard]] std::string command_line(std::size_t index) const;

  /// Short and printable: the line, or the grid's values.
  [[nodiscard]] std::string label(std::size_t index) const;

  /// As `label`, with only what differs between the jobs.
  [[nodiscard]] std::string name(std::size_t index) const;

  /// The names and values of its axes and columns.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> parameters(std::size_t index) const;

  /// Where the sweep is kept unless it is told otherwise. Editing the file or the values does not change it.
  [[nodiscard]] const std::string& default_folder() const;

  /// What its owner should know before it runs, such as rows that make the same command.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

 private:
  std::shared_ptr<const JobTable> table_;
};

struct SweepProgress {
  std::size_t total = 0;
  std::size_t done = 0;
  std::size_t running = 0;
  std::size_t failed = 0;
  std::optional<Seconds> time_left{};
};

enum class Scheduler : std::uint8_t { local, slurm };

struct Sweep {
  std::optional<std::string> out{};
  std::optional<int> jobs{};  ///< at once, at most
  int retries = 0;
  Naming naming = Naming::numbers_where_certain;
  Scheduler on = Scheduler::local;
  std::vector<std::string> sbatch_args{};

  /// A line for each event. The flag is set for failures and notices.
  std::function<void(const std::string&, bool)> on_event{};
  std::function<void(const SweepProgress&)> on_progress{};
  /// Asked often. Once it gives a signal's number, the jobs are stopped, starting with that signal.
  std::function<int()> stop_signal{};

  Terms terms{};  ///< of each job. One that gives way runs again, and one that runs out of time has failed
  bool auto_memory = false;           ///< `--mem auto`
  bool again = false;                 ///< run the jobs that are done too. Their results so far are kept
  std::optional<std::string> sort{};  ///< as `--sort`, for the table that ends its log
};

enum class JobState : std::uint8_t { waiting, running, done, failed, interrupted, cancelled };

/// One value of the JSON object that a job wrote to $GPUDIBS_RESULT. Nested names are joined by dots.
struct ResultValue {
  std::string name;
  std::string text;
  bool is_json = false;  ///< `text` is a number, a list, `true`, `false` or `null`, and not a string
};

enum class CauseKind : std::uint8_t {
  gpu_memory,         ///< it ran out of GPU memory by its own use
  gpu_memory_shared,  ///< it ran out while another process was on its GPU
  host_memory,        ///< the kernel killed it for lack of host memory
  signal,
  gpu_fault,
  time_limit,
  exception,  ///< the last line of its traceback
  other,      ///< gpudibs itself saw it, as when the command can't be started
};

/// Why a job failed.
struct Cause {
  CauseKind kind = CauseKind::other;
  std::string line{};

  bool operator==(const Cause&) const = default;
};

/// Whether a result comes from the code as it is now.
enum class CodeState : std::uint8_t { current, other, unknown };

/// A job's latest attempt.
struct JobResult {
  JobState state = JobState::waiting;
  std::optional<int> exit_status{};
  std::optional<Seconds> duration{};
  std::optional<Bytes> peak_memory{};  ///< on one GPU, as sampled
  std::string gpus{};
  std::string note{};  ///< what its state does not tell, such as why it was stopped
  std::string log{};   ///< its file's name in the folder's `logs`
  std::vector<ResultValue> results{};

  std::optional<Cause> cause{};     ///< for a failure that left evidence
  std::optional<CodeState> code{};  ///< once it has ended
  std::string commit{};             ///< the repository's, when it started
  std::string dir{};                ///< its own folder's name in the folder's `jobs`
  std::optional<JobList> list{};    ///< the list that gave it its command and parameters
  std::size_t number = 0;           ///< its place in that list, from 1
};

struct SweepReport {
  std::string folder{};
  std::vector<JobResult> jobs{};  ///< as in the list
  std::size_t skipped = 0;        ///< done before this run
  bool stopped = false;

  /// The folder's other finished jobs: those that have since run again, and those of other lists.
  std::vector<JobResult> earlier{};

  /// Among `jobs`.
  [[nodiscard]] std::size_t count(JobState state) const;
};

/// Runs the jobs that the folder does not have as done. If all are done, it runs those whose code has
/// changed. If the journal can't be written or the driver stays broken, it lets the running jobs end and then
/// throws.
SweepReport sweep(const Request& request, const JobList& jobs, const Sweep& settings = {},
                  const Options& options = {});

/// The folder's last sweep as it stands, also while it runs. With no folder, the newest one in the working
/// directory. Throws InputError.
SweepReport results(const std::optional<std::string>& folder = {});

/// The last lines of a job's log, printable.
std::vector<std::string> log_tail(const SweepReport& report, std::size_t index, std::size_t lines);

std::string_view to_string(JobState state);
std::string_view to_string(CauseKind kind);
std::string_view to_string(CodeState code);

}  // namespace gpudibs
