// The commands for background jobs.

#include "gpudibs/background.hpp"

#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"
#include "gpudibs/json.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::array submit_options{
    Option{"first", "", "go before your other waiting jobs"},
    Option{"after", "ID", "wait for that job, and be cancelled if it does not succeed"},
    label_option,
    yield_option,
    time_limit_option,
    grace_option,
    release_if_idle_option,
    uuid_option,
};
constexpr std::array jobs_options{
    Option{"clear", "", "first forget the jobs that have ended, and delete their logs"}, json_option};
constexpr std::array logs_options{Option{"follow", "", "go on until the job has ended", 'f'}};

int run_submit(const Invocation& invocation) {
  if (invocation.job.empty())
    throw InputError("submit needs a command, as in `gpudibs submit -- python train.py`");
  print(submit(invocation.request(),
               {.command = invocation.job,
                .first = invocation.has("first"),
                .after = invocation.values("after"),
                .naming = invocation.naming(),
                .terms = invocation.terms()},
               invocation.options()));
  return exit_yes;
}

std::string state_of(const Job& job) {
  const std::string state(to_string(job.state));
  return job.state == JobState::failed && job.exit_status ? text::format("{} ({})", state, *job.exit_status)
                                                          : state;
}

std::vector<std::string> job_row(const Job& job, Time now) {
  const auto span = [](Time from, Time to) {
    return format_duration(std::chrono::floor<std::chrono::seconds>(std::max(to - from, {})));
  };
  const std::optional<Time> end = job.state == JobState::running ? now : job.ended;
  std::vector<std::string> words = job.command;
  if (!words.empty()) words.front().erase(0, words.front().rfind('/') + 1);
  for (std::string& word : words) word = text::shell_quote(word);
  return {job.id,
          state_of(job),
          job.gpus.empty() ? "-" : text::shorten(job.gpus, 16),
          span(job.submitted, now),
          job.started && end ? span(*job.started, *end) : "-",
          job.peak_memory ? format_size(*job.peak_memory) : "-",
          text::printable(text::join(words, " "))};
}

/// A note that several jobs in a row share is given once.
std::string job_notes(const std::vector<Job>& jobs) {
  std::string lines;
  for (std::size_t first = 0, last = 0; first < jobs.size(); first = ++last) {
    while (last + 1 < jobs.size() && jobs[last + 1].note == jobs[first].note) ++last;
    if (jobs[first].note.empty()) continue;
    const std::string which = first == last ? "Job " + jobs[first].id
                                            : text::format("Jobs {} to {}", jobs[first].id, jobs[last].id);
    lines += '\n' + wrap(which + ": " + jobs[first].note, 0, columns(Stream::out));
  }
  return lines.empty() ? "" : '\n' + lines;
}

int run_jobs(const Invocation& invocation) {
  if (invocation.has("clear")) say("cleared " + text::count_of(clear_jobs(), "job"));
  const std::vector<Job> jobs = list_jobs();
  if (invocation.has("json")) {
    print(to_json(jobs));
  } else if (!jobs.empty()) {
    std::vector<std::vector<std::string>> rows{{"JOB", "STATE", "GPU", "AGE", "RAN", "PEAK", "COMMAND"}};
    for (const Job& job : jobs) rows.push_back(job_row(job, std::chrono::system_clock::now()));
    print(grid(rows, is_terminal(Stream::out) ? columns(Stream::out) : 400) + job_notes(jobs));
  } else if (!invocation.has("clear")) {
    say("you have no jobs on this host; `gpudibs submit` queues one");
  }
  return exit_yes;
}

int run_logs(const Invocation& invocation) {
  if (invocation.operands.size() != 1)
    throw InputError("logs needs the id of one job", "`gpudibs jobs` lists them");
  read_log(
      invocation.operands.front(), [](std::string_view piece) { write(Stream::out, piece); },
      invocation.has("follow"));
  return exit_yes;
}

int run_cancel(const Invocation& invocation) {
  if (invocation.operands.empty())
    throw InputError("cancel needs the id of a job", "`gpudibs jobs` lists them");
  const auto patience = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  bool told = false;
  cancel_jobs(invocation.operands, {.on_tick = [&] {
                if (std::chrono::steady_clock::now() > patience && !std::exchange(told, true))
                  say("waiting for the job to stop; it is killed once its --grace is over");
              }});
  return exit_yes;
}

int run_wait(const Invocation& invocation) {
  int status = exit_yes;
  for (const Job& job : wait_for_jobs(invocation.operands)) {
    if (job.state == JobState::done) continue;
    say(text::format("job {}: {}{}", job.id, state_of(job), job.note.empty() ? "" : ", since " + job.note));
    status = exit_no;
  }
  return status;
}

}  // namespace

constexpr Command submit_command{.name = "submit",
                                 .synopsis = "[REQUEST] [OPTIONS] -- COMMAND...",
                                 .summary = "queue a background job, and print its id",
                                 .description =
                                     "Queues a job, and prints its id. The job runs in this folder and "
                                     "environment, and outlives the terminal. It claims as `run` does. "
                                     "Under --yield, a job that gave way queues again.",
                                 .options = submit_options,
                                 .takes_request = true,
                                 .takes = Takes::job,
                                 .run = run_submit};

constexpr Command jobs_command{.name = "jobs",
                               .synopsis = "[--clear] [--json]",
                               .summary = "list your background jobs",
                               .options = jobs_options,
                               .run = run_jobs};

constexpr Command logs_command{.name = "logs",
                               .synopsis = "ID [-f]",
                               .summary = "print a background job's output",
                               .options = logs_options,
                               .takes = Takes::operands,
                               .run = run_logs};

constexpr Command cancel_command{.name = "cancel",
                                 .synopsis = "ID...",
                                 .summary = "stop background jobs, or take them out of the queue",
                                 .takes = Takes::operands,
                                 .run = run_cancel};

constexpr Command wait_command{.name = "wait",
                               .synopsis = "[ID...]",
                               .summary = "wait for background jobs; exit 1 if any did not succeed",
                               .takes = Takes::operands,
                               .run = run_wait};

}  // namespace gpudibs::cli
