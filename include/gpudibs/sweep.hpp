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

/// Parses an axis such as `lr=0.1,0.01` or `seed=1..5`. A comma that is escaped (`\,`) or inside brackets is
/// part of its value.
GridAxis parse_axis(std::string_view text);

struct JobTable;

/// The jobs of a sweep, whose commands are built on demand. The `from_` functions throw InputError.
class JobList {
 public:
  static constexpr std::size_t limit = 1'000'000;

  /// Reads a file of at most 1 GiB that has one bash command on each line. `-` is standard input.
  static JobList from_file(const std::string& path, const Options& options = {});
  static JobList from_lines(std::string_view lines);

  /// Makes a job for each combination of the axes' values, the last axis varying fastest. Each value replaces
  /// `{name}` in the command, which runs without a shell.
  static JobList from_grid(std::vector<GridAxis> axes, std::vector<std::string> command);

  /// Makes a job for each row of a CSV file, whose columns fill the command's `{name}` placeholders. With
  /// `axes`, each row is combined with every point of the grid.
  static JobList from_rows(const std::string& path, std::vector<std::string> command,
                           std::vector<GridAxis> axes = {}, const Options& options = {});

  /// Wraps the internal form of a list. The library uses it to store lists and load them again.
  explicit JobList(JobTable table);
  [[nodiscard]] const JobTable& table() const { return *table_; }

  [[nodiscard]] std::size_t size() const;

  /// A job's command as words. `{dir}`, the job's own folder, is filled in only when the job starts.
  [[nodiscard]] std::vector<std::string> command(std::size_t index) const;

  /// A job's command as it would be typed into a shell.
  [[nodiscard]] std::string command_line(std::size_t index) const;

  /// A short, printable description of a job: its line of the file, or its values in the grid.
  [[nodiscard]] std::string label(std::size_t index) const;

  /// A job's `label`, cut down to the part that differs between the jobs.
  [[nodiscard]] std::string name(std::size_t index) const;

  /// A job's parameters: the name and value of each grid axis and CSV column.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> parameters(std::size_t index) const;

  /// The folder for the sweep's logs and results, unless `Sweep::out` names one. Its name stays the same when
  /// the job file's lines or the grid's values are edited.
  [[nodiscard]] const std::string& default_folder() const;

  /// Warnings to show before the sweep runs, such as that two rows make the same command.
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
  std::optional<int> jobs{};  ///< the most jobs that may run at once
  int retries = 0;
  Naming naming = Naming::numbers_where_certain;
  Scheduler on = Scheduler::local;
  std::vector<std::string> sbatch_args{};

  /// Called with a line of text for each event, such as a job's start. The bool is true for lines that the
  /// user should not miss, such as failures and warnings.
  std::function<void(const std::string&, bool)> on_event{};
  std::function<void(const SweepProgress&)> on_progress{};
  /// Polled while the sweep runs. Once it returns a signal's number, the jobs are stopped with that signal.
  std::function<int()> stop_signal{};

  /// Applied to each job's claim. A job that gives up its GPUs under `yield` runs again later, and a job that
  /// passes `time_limit` fails.
  Terms terms{};
  bool auto_memory = false;  ///< learn how much memory each job needs, as `--mem auto` does
  bool again = false;        ///< also run the jobs that are done, keeping their earlier results
  /// The name of a value in the jobs' $GPUDIBS_RESULT, by which to sort the summary in the sweep's log.
  std::optional<std::string> sort{};

  bool freeze = false;   ///< run a copy of the project's code as it is now, as `--freeze` does
  std::string notify{};  ///< a shell command to run when the whole sweep ends, as `--notify` does
};

enum class JobState : std::uint8_t { waiting, running, done, failed, interrupted, cancelled };

/// One value of the JSON object that a job wrote to $GPUDIBS_RESULT. Nested names are joined by dots.
struct ResultValue {
  std::string name;
  std::string text;
  bool is_json = false;  ///< `text` is a number, a list, `true`, `false` or `null`, and not a string
};

enum class CauseKind : std::uint8_t {
  gpu_memory,         ///< the job's own allocations ran the GPU out of memory
  gpu_memory_shared,  ///< the job ran out of GPU memory while another process was on its GPU
  host_memory,        ///< the kernel killed the job for lack of host memory
  signal,
  gpu_fault,
  time_limit,
  exception,  ///< the job's output ends with a traceback
  other,      ///< a failure that gpudibs saw itself, such as a command that can't be started
  escape,     ///< gpudibs stopped the job for using a GPU that is reserved, or that another claim has
};

/// Why a job failed.
struct Cause {
  CauseKind kind = CauseKind::other;
  std::string line{};

  bool operator==(const Cause&) const = default;
};

/// Whether a job's result was produced by the current version of the user's code.
enum class CodeState : std::uint8_t { current, other, unknown };

/// The result of the latest attempt at one of a sweep's jobs.
struct JobResult {
  JobState state = JobState::waiting;
  std::optional<int> exit_status{};
  std::optional<Seconds> duration{};
  std::optional<Bytes> peak_memory{};  ///< the most memory that the job was seen to use on one GPU
  std::string gpus{};
  std::string note{};  ///< a remark on the job, such as why it was stopped
  std::string log{};   ///< the name of the job's log, in the sweep's `logs` folder
  std::vector<ResultValue> results{};

  std::optional<Cause> cause{};  ///< why the job failed, if there is evidence
  /// Whether the user's code has changed since the job ran; absent until the job ends.
  std::optional<CodeState> code{};
  std::string commit{};           ///< the git commit of the user's code when the job started
  std::string dir{};              ///< the name of the job's own folder, in the sweep's `jobs` folder
  std::optional<JobList> list{};  ///< the list from which the job's command and parameters came
  std::size_t number = 0;         ///< the job's position in `list`, from 1
  std::string sweep{};            ///< in a report of several sweeps: the folder of the job's own
};

struct SweepReport {
  std::string folder{};
  std::vector<JobResult> jobs{};  ///< in the order of the sweep's JobList
  std::size_t skipped = 0;        ///< how many jobs were already done, and so did not run again
  bool stopped = false;

  /// Other results in the sweep's folder: of jobs that have since run again, and of earlier job lists.
  std::vector<JobResult> earlier{};

  /// From `sweep`: what its caller should know besides the jobs' results, such as that `notify` failed.
  std::vector<std::string> warnings{};

  /// How many of `jobs` are in this state.
  [[nodiscard]] std::size_t count(JobState state) const;
};

/// Runs a sweep, skipping the jobs that its folder records as done. If all are done, it reruns those that ran
/// with an older version of the user's code. If the folder's journal of job results can't be written, or the
/// GPU driver stays broken, it lets the running jobs end and then throws.
SweepReport sweep(const Request& request, const JobList& jobs, const Sweep& settings = {},
                  const Options& options = {});

/// Reads the current state of the latest sweep in a folder, even while the sweep runs. With no folder, it
/// reads the newest sweep in the working directory. Throws InputError.
SweepReport results(const std::optional<std::string>& folder = {});

/// Reads several sweeps as one report, in which each job names its `sweep`. Throws InputError.
SweepReport results_of_all(const std::vector<std::string>& folders);

/// Jobs that differ only in the parameters that their results are averaged over.
struct JobGroup {
  /// The parameters that the jobs share. In a report of several sweeps, `sweep` is one.
  std::vector<std::pair<std::string, std::string>> parameters{};
  std::size_t jobs = 0;
  std::size_t done = 0;
  // Each has an entry for every result that is a number. Only jobs that are done count.
  std::vector<ResultValue> mean{};
  std::vector<ResultValue> deviation{};  ///< the sample standard deviation; `null` for a single value
  std::vector<ResultValue> count{};      ///< how many jobs gave the result
};

struct Means {
  std::vector<JobGroup> groups{};
  std::vector<std::string> warnings{};
};

/// Averages the results of `report.jobs` over some of their parameters, such as `seed`. Throws InputError if
/// there is no such parameter.
Means average(const SweepReport& report, const std::vector<std::string>& over);

/// The last lines of the log of `report.jobs[index]`, made safe to print.
std::vector<std::string> log_tail(const SweepReport& report, std::size_t index, std::size_t lines);

/// A sweep's results, laid out for people to read.
struct SweepTable {
  /// A row of headings, and then a row for each job shown. There may be no rows at all.
  std::vector<std::vector<std::string>> rows{};
  std::string text{};  ///< what goes below the rows, such as why jobs failed
  std::vector<std::string> warnings{};
};

/// The table that is printed when a sweep ends, with totals. A large sweep has rows only for its best jobs
/// and first failures. `sort` names a value in the jobs' results, such as `loss` for the lowest first, or
/// `-accuracy` for the highest first.
SweepTable summarize(const SweepReport& report, const std::optional<std::string>& sort = {});

/// The table of `gpudibs results`: a row for each of `report.jobs` and `report.earlier`, with all parameters
/// and results. `sort` names the column to sort by, highest first if the name has a leading `-`. Throws
/// InputError if there is no such column.
SweepTable tabulate(const SweepReport& report, const std::optional<std::string>& sort = {});

/// The table of `gpudibs results --mean`: a row for each group. `sort` is as for a report.
SweepTable tabulate(const Means& means, const std::optional<std::string>& sort = {});

/// A job's state in words, with the exit status of a failure, as in `failed (137)`.
std::string describe_state(JobState state, std::optional<int> status);

std::string_view to_string(JobState state);
std::string_view to_string(CauseKind kind);
std::string_view to_string(CodeState code);

}  // namespace gpudibs
