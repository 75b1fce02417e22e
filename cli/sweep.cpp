// The commands for sweeps.

#include "gpudibs/sweep.hpp"

#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"
#include "gpudibs/background.hpp"
#include "gpudibs/json.hpp"
#include "platform/signals.hpp"
#include "progress.hpp"
#include "submitting.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::array sweep_options{
    Option{"grid", "NAME=VALUES", "an axis, such as lr=0.1,0.01 or seed=1..5, whose values replace {NAME}"},
    Option{"rows", "FILE", "a CSV file with a job in each row, whose columns replace {NAME}"},
    sort_option,
    Option{"detach", "", "run the sweep as a background job, and print its id"},
    after_option,
    after_any_option,
    Option{"out", "DIR", "where the logs and the journal go (default gpudibs-sweep-NAME)"},
    Option{"jobs", "N", "run at most N at once", 'j'},
    retries_option,
    freeze_option,
    notify_option,
    Option{"again", "", "run the jobs that are done too, and keep their earlier results"},
    Option{"dry-run", "", "list the jobs, and run none"},
    Option{"on", "local|slurm", "run here (the default), or as Slurm job arrays"},
    Option{"sbatch-arg", "ARG", "pass this to sbatch, as in --sbatch-arg=--time=60"},
    label_option,
    yield_option,
    time_limit_option,
    grace_option,
    release_if_idle_option,
    uuid_option,
    json_option,
};

Scheduler parse_scheduler(std::string_view word) {
  if (word != "local" && word != "slurm") throw InputError(text::quote(word) + " is neither local nor slurm");
  return word == "slurm" ? Scheduler::slurm : Scheduler::local;
}

JobList jobs_of(const Invocation& invocation) {
  if (!invocation.has("grid") && !invocation.has("rows")) {
    if (invocation.operands.size() == 1 && invocation.job.empty())
      return JobList::from_file(invocation.operands.front(), invocation.options());
    throw InputError(
        "sweep needs one file of commands, or --grid NAME=VALUES or --rows FILE, and then -- COMMAND");
  }
  if (!invocation.operands.empty())
    throw InputError(text::quote(invocation.operands.front()) + " is out of place",
                     "Each axis needs its own --grid, and the command goes after --");
  std::vector<GridAxis> axes = transformed(invocation.values("grid"), parse_axis);
  if (const std::optional<std::string> rows = invocation.value("rows"))
    return JobList::from_rows(*rows, invocation.job, std::move(axes), invocation.options());
  return JobList::from_grid(std::move(axes), invocation.job);
}

void list_jobs(const JobList& jobs, bool json) {
  if (json) {
    print(to_json(SweepReport{.jobs = std::vector<JobResult>(jobs.size())}, jobs));
    return;
  }
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const std::string line = jobs.command_line(index);
    // Tabs are harmless and common, so they are not escaped.
    print(text::join(transformed(text::split(line, '\t'), text::printable), "\t"));
  }
}

void show(ProgressLine& line, const SweepProgress& progress) {
  std::string words = text::format("{}/{} done, {} running, {} failed", progress.done, progress.total,
                                   progress.running, progress.failed);
  if (progress.time_left) words += ", " + time_left(*progress.time_left);
  line.show(static_cast<double>(progress.done + progress.failed) / static_cast<double>(progress.total),
            words);
}

bool sizes_itself(const Invocation& invocation) {
  return text::lower(invocation.value("mem").value_or("")) == "auto";
}

Request request_of(Invocation invocation) {
  if (sizes_itself(invocation))
    std::erase_if(invocation.given, [](const auto& option) { return option.first == "mem"; });
  return invocation.request();
}

Sweep settings_of(const Invocation& invocation) {
  return {.out = invocation.value("out"),
          .jobs = invocation.parsed("jobs", parse_whole_number),
          .retries = invocation.parsed("retries", parse_whole_number).value_or(0),
          .naming = invocation.naming(),
          .on = invocation.parsed("on", parse_scheduler).value_or(Scheduler::local),
          .sbatch_args = invocation.values("sbatch-arg"),
          .terms = invocation.terms(),
          .auto_memory = sizes_itself(invocation),
          .again = invocation.has("again"),
          .sort = invocation.value("sort"),
          .freeze = invocation.has("freeze"),
          .notify = invocation.value("notify").value_or("")};
}

void detach_sweep(const Invocation& invocation, const Request& request, const JobList& jobs) {
  queue_whole(invocation, [&](const Options& options) {
    const std::string id = submit(request, jobs, settings_of(invocation), submission_of(invocation), options);
    say(text::format(
        "`gpudibs logs {} -f` follows the sweep, and `gpudibs results {}` shows its results", id,
        text::printable(text::shell_quote(invocation.value("out").value_or(jobs.default_folder())))));
    print(id);
  });
}

void print_summary(const SweepReport& report, const std::optional<std::string>& sort) {
  const SweepTable summary = summarize(report, sort);
  warn(summary.warnings);
  const std::size_t width = is_terminal(Stream::out) ? columns(Stream::out) : 400;
  print((summary.rows.empty() ? "" : grid(summary.rows, width) + "\n\n") + summary.text);
}

SweepReport run_with_progress(const Invocation& invocation, const Request& request, const JobList& jobs) {
  ProgressLine line;
  const auto tell = [&](const std::string& message, bool notable) {
    if (!notable && is_terminal(Stream::err)) return;
    line.wipe();
    say(message);
  };
  Options source = invocation.options();
  source.on_wait = [&](const std::string& message) { tell(message, true); };
  // The first signal, such as Ctrl-C, stops the jobs and waits for them. A second ends this process at once,
  // while each job's supervisor process goes on stopping its job.
  platform::catch_stop_signals();
  Sweep settings = settings_of(invocation);
  settings.on_event = tell;
  settings.on_progress = [&](const SweepProgress& progress) { show(line, progress); };
  settings.stop_signal = platform::caught_stop_signal;
  return sweep(request, jobs, settings, source);
}

int run_sweep(const Invocation& invocation) {
  const Request request = request_of(invocation);
  const JobList jobs = jobs_of(invocation);
  warn(jobs.warnings());
  if ((invocation.has("after") || invocation.has("after-any")) && !invocation.has("detach"))
    throw InputError("--after and --after-any need --detach", "Or run `gpudibs wait ID` first");
  if (invocation.has("dry-run")) {
    list_jobs(jobs, invocation.has("json"));
    return exit_yes;
  }
  if (invocation.has("detach")) {
    detach_sweep(invocation, request, jobs);
    return exit_yes;
  }
  const SweepReport report = run_with_progress(invocation, request, jobs);
  warn(report.warnings);
  if (invocation.has("json")) {
    print(to_json(report));
  } else {
    print_summary(report, invocation.value("sort"));
  }
  if (report.count(JobState::done) == jobs.size()) return exit_yes;
  say("to resume, run the same command again: the jobs that are done are skipped");
  return platform::caught_stop_signal() != 0 ? 128 + platform::caught_stop_signal() : exit_no;
}

constexpr std::array results_options{
    Option{"mean", "NAME",
           "give each result's mean and standard deviation over this parameter, such as seed"},
    sort_option, json_option};

void print_results(const Invocation& invocation, const auto& results) {
  if (invocation.has("json")) {
    print(to_json(results));
    return;
  }
  const SweepTable table = tabulate(results, invocation.value("sort"));
  warn(table.warnings);
  print(grid(table.rows, std::string::npos) + (table.text.empty() ? "" : "\n\n" + table.text));
}

int run_results(const Invocation& invocation) {
  invocation.refuse_together("json", "sort");
  const std::vector<std::string>& folders = invocation.operands;
  const SweepReport report = results_of_all(folders);
  if (!invocation.has("json")) {
    if (folders.empty()) say("the newest sweep here is " + text::printable(report.folder));
    if (report.stopped)
      say(text::format("{} has stopped, with jobs left to run. Run it again to resume it",
                       folders.size() > 1 ? "one of the sweeps" : "this sweep"));
  }
  if (invocation.has("mean")) {
    const std::string names = text::join(invocation.values("mean"), ",");
    const std::vector<std::string_view> over = text::split(names, ',');
    print_results(invocation, average(report, {over.begin(), over.end()}));
  } else {
    print_results(invocation, report);
  }
  return exit_yes;
}

}  // namespace

constexpr Subcommand sweep_command{
    .name = "sweep",
    .synopsis = "[REQUEST] [OPTIONS] (FILE | [--grid NAME=VALUES] [--rows CSV] -- CMD...)",
    .summary = "run many jobs over the GPUs, here or on Slurm",
    .description =
        "FILE has a whole command for bash on each line, up to 1,000,000 of them in 1 GiB; - is standard "
        "input. Each job takes its own claim through the queue, and --mem auto learns its size. A job may "
        "write a JSON object of results to $GPUDIBS_RESULT. Running the same sweep again resumes it. It "
        "exits 1 if a job failed.",
    .options = sweep_options,
    .most_used = "grid rows count mem per-gpu out sort dry-run detach",
    .takes_request = true,
    .takes = Takes::operands_or_job,
    .run = run_sweep};

constexpr Subcommand results_command{
    .name = "results",
    .synopsis = "[FOLDER...] [--mean NAME] [--sort NAME | --json]",
    .summary = "show the parameters and results of a sweep, also while it runs",
    .description =
        "Shows a sweep's parameters and results, and then the earlier results in its folder. FOLDER defaults "
        "to the newest sweep here. Several folders are shown as one table.",
    .options = results_options,
    .takes = Takes::operands,
    .run = run_results};

}  // namespace gpudibs::cli
