#include "gpudibs/sweep.hpp"

#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"
#include "gpudibs/json.hpp"
#include "platform/signals.hpp"
#include "progress.hpp"
#include "sweep_table.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::array sweep_options{
    Option{"grid", "NAME=VALUES", "an axis, such as lr=0.1,0.01 or seed=1..5, whose values replace {NAME}"},
    Option{"out", "DIR", "where the logs and the journal go (default gpudibs-sweep-NAME)"},
    Option{"jobs", "N", "run at most N at once", 'j'},
    Option{"retries", "N", "run a failed job up to N more times"},
    Option{"dry-run", "", "list the jobs, and run none"},
    Option{"on", "local|slurm", "run here (the default), or as Slurm job arrays"},
    Option{"sbatch-arg", "ARG", "pass this to sbatch, as in --sbatch-arg=--time=60"},
    yield_option,
    time_limit_option,
    grace_option,
    release_if_idle_option,
    uuid_option,
    json_option,
};

int parse_number(std::string_view word) {
  if (const std::optional<int> number = text::to_integer(word)) return *number;
  throw InputError(text::quote(word) + " is not a whole number");
}

Scheduler parse_scheduler(std::string_view word) {
  if (word != "local" && word != "slurm") throw InputError(text::quote(word) + " is neither local nor slurm");
  return word == "slurm" ? Scheduler::slurm : Scheduler::local;
}

JobList jobs_of(const Invocation& invocation) {
  if (!invocation.has("grid")) {
    if (invocation.operands.size() == 1 && invocation.job.empty())
      return JobList::from_file(invocation.operands.front(), invocation.options());
    throw InputError("sweep needs one file of commands, or --grid NAME=VALUES -- COMMAND");
  }
  if (!invocation.operands.empty())
    throw InputError(text::quote(invocation.operands.front()) + " is out of place",
                     "Each axis needs its own --grid, and the command goes after --");
  std::vector<GridAxis> axes;
  for (const std::string& axis : invocation.values("grid")) axes.push_back(parse_axis(axis));
  return JobList::from_grid(std::move(axes), invocation.job);
}

void list_jobs(const JobList& jobs, bool json) {
  if (json) {
    print(to_json(SweepReport{.jobs = std::vector<JobResult>(jobs.size())}, jobs));
    return;
  }
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const std::string line = jobs.command_line(index);
    std::vector<std::string> between_tabs;  // a tab is the one control character that is harmless, and common
    for (const std::string_view part : text::split(line, '\t')) between_tabs.push_back(text::printable(part));
    print(text::join(between_tabs, "\t"));
  }
}

void show(ProgressLine& line, const SweepProgress& progress) {
  std::string words = text::format("{}/{} done, {} running, {} failed", progress.done, progress.total,
                                   progress.running, progress.failed);
  if (progress.time_left)
    words += ", " + format_duration(std::chrono::ceil<std::chrono::seconds>(*progress.time_left)) + " left";
  line.show(static_cast<double>(progress.done + progress.failed) / static_cast<double>(progress.total),
            words);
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
  // The first signal stops the jobs. A second ends the sweep, while the supervisors go on stopping them.
  platform::catch_stop_signals();
  return sweep(request, jobs,
               {.out = invocation.value("out"),
                .jobs = invocation.parsed("jobs", parse_number),
                .retries = invocation.parsed("retries", parse_number).value_or(0),
                .naming = invocation.has("uuid") ? Naming::uuids : Naming::numbers_where_certain,
                .on = invocation.parsed("on", parse_scheduler).value_or(Scheduler::local),
                .sbatch_args = invocation.values("sbatch-arg"),
                .on_event = tell,
                .on_progress = [&](const SweepProgress& progress) { show(line, progress); },
                .stop_signal = platform::caught_stop_signal,
                .terms = invocation.terms()},
               source);
}

int run_sweep(const Invocation& invocation) {
  const Request request = invocation.request();
  const JobList jobs = jobs_of(invocation);
  if (invocation.has("dry-run")) {
    list_jobs(jobs, invocation.has("json"));
    return exit_yes;
  }
  const SweepReport report = run_with_progress(invocation, request, jobs);
  print(invocation.has("json")
            ? to_json(report, jobs)
            : sweep_table(report, jobs, is_terminal(Stream::out) ? columns(Stream::out) : 400));
  if (report.count(JobState::done) == jobs.size()) return exit_yes;
  say("to resume, run the same command again: the jobs that are done are skipped");
  return report.stopped ? 128 + platform::caught_stop_signal() : exit_no;
}

}  // namespace

constexpr Command sweep_command{
    .name = "sweep",
    .synopsis = "[REQUEST] [OPTIONS] FILE | --grid NAME=VALUES... -- COMMAND...",
    .summary = "run many jobs over the GPUs, here or on Slurm",
    .description =
        "FILE has a shell command on each line, up to 1,000,000 of them in 1 GiB; - is standard input. Each "
        "job takes its own claim "
        "through the queue. Running the same sweep again resumes it. It exits 1 if a job failed.",
    .options = sweep_options,
    .takes_request = true,
    .takes = Takes::operands_or_job,
    .run = run_sweep};

}  // namespace gpudibs::cli
