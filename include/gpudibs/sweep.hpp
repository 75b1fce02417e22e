#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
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

/// Reads `lr=0.1,0.01` or `seed=1..5`. In a value, `\,` is a comma.
GridAxis parse_axis(std::string_view text);

/// A sweep's jobs, each made when it is asked for. The factories throw InputError.
class JobList {
 public:
  static constexpr std::size_t limit = 1'000'000;

  /// A shell command on each line, in at most 1 GiB. `-` is standard input.
  static JobList from_file(const std::string& path, const Options& options = {});
  static JobList from_lines(std::string_view lines);

  /// The product of the axes, the last varying fastest, with each value in place of `{name}`. No shell is
  /// used.
  static JobList from_grid(std::vector<GridAxis> axes, std::vector<std::string> command);

  /// A job for each row of a CSV file, whose columns are the placeholders; and with `axes`, for each of their
  /// values too.
  static JobList from_rows(const std::string& path, std::vector<std::string> command,
                           std::vector<GridAxis> axes = {}, const Options& options = {});

  [[nodiscard]] std::size_t size() const { return size_; }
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
  [[nodiscard]] const std::string& default_folder() const { return folder_; }

 private:
  struct Parameter {
    GridAxis axis;
    std::size_t stride = 1;  // how many jobs in a row have the same value
    bool varies = false;

    [[nodiscard]] const std::string& value(std::size_t index) const {
      return axis.values[index / stride % axis.values.size()];
    }
  };

  JobList() = default;
  static JobList from_product(std::vector<GridAxis> columns, std::vector<GridAxis> axes,
                              std::vector<std::string> command);

  std::size_t size_ = 0;
  std::string folder_ = "gpudibs-sweep";
  std::string lines_;
  std::vector<std::uint32_t> line_ends_;
  std::vector<std::string> common_words_;  // of all lines, sorted
  std::vector<Parameter> parameters_;
  std::vector<std::string> pattern_;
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
  bool auto_memory = false;  ///< `--mem auto`
};

enum class JobState : std::uint8_t { waiting, running, done, failed, interrupted, cancelled };

/// One value of the JSON object that a job wrote to $GPUDIBS_RESULT. Nested names are joined by dots.
struct ResultValue {
  std::string name;
  std::string text;
  bool is_json = false;  ///< `text` is a number, a list, `true`, `false` or `null`, and not a string
};

/// A job's latest attempt.
struct JobResult {
  JobState state = JobState::waiting;
  std::optional<int> exit_status{};
  std::optional<Seconds> duration{};
  std::optional<Bytes> peak_memory{};  ///< on one GPU, as sampled
  std::string gpus{};
  std::string note{};  ///< why it failed, where the status does not tell
  std::string log{};   ///< its file's name in the folder's `logs`
  std::vector<ResultValue> results{};
};

struct SweepReport {
  std::string folder{};
  std::vector<JobResult> jobs{};  ///< as in the list
  std::size_t skipped = 0;        ///< done before this run
  bool stopped = false;

  [[nodiscard]] std::size_t count(JobState state) const;
};

/// Runs the jobs that the folder's journal does not have as done. Each job gets a small
/// supervisor process. If the journal can't be written or the driver stays broken, it lets the running jobs
/// end and then throws.
SweepReport sweep(const Request& request, const JobList& jobs, const Sweep& settings = {},
                  const Options& options = {});

/// The last lines of a job's log, printable.
std::vector<std::string> log_tail(const SweepReport& report, std::size_t index, std::size_t lines);

std::string_view to_string(JobState state);

}  // namespace gpudibs
