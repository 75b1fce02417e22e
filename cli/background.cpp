// The commands for background jobs.

#include "gpudibs/background.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"
#include "gpudibs/json.hpp"
#include "submitting.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::array submit_options{
    Option{"first", "", "go before your other waiting jobs"},
    after_option,
    after_any_option,
    retries_option,
    freeze_option,
    notify_option,
    Option{"again", "", "queue the jobs with these ids again, or all that were interrupted"},
    label_option,
    yield_option,
    time_limit_option,
    grace_option,
    release_if_idle_option,
    uuid_option,
    json_option,
};
constexpr std::array wait_options{json_option};
constexpr std::array jobs_options{
    Option{"clear", "", "first forget the jobs that have ended, and delete their logs"}, json_option};
constexpr std::array logs_options{Option{"follow", "", "go on until the job has ended", 'f'}};

void print_submitted(const Invocation& invocation, const std::vector<std::string>& ids) {
  if (!invocation.has("json")) {
    for (const std::string& id : ids) print(id);
    return;
  }
  std::vector<Job> jobs = list_jobs();
  std::erase_if(jobs, [&](const Job& job) { return std::ranges::count(ids, job.id) == 0; });
  print(to_json(jobs));
}

void submit_jobs_again(const Invocation& invocation, const Options& options) {
  for (const auto& [name, value] : invocation.given) {
    if (name != "again" && name != "first" && name != "json")
      throw InputError(
          text::format("--{} can't go with --again, since a job keeps what it was submitted with", name));
  }
  // The parser treats all words from the first id on as a job's command, so look for --first among them too.
  std::vector<std::string> ids = invocation.job;
  const bool first = std::erase(ids, "--first") > 0 || invocation.has("first");
  ids = submit_again({ids, first, submission_of(invocation).on_warning}, options);
  if (ids.empty()) say("no job was interrupted");
  print_submitted(invocation, ids);
}

void submit_job(const Invocation& invocation, const Options& options) {
  if (invocation.job.empty())
    throw InputError("submit needs a command, as in `gpudibs submit -- python train.py`");
  Submission job = submission_of(invocation);
  job.command = invocation.job;
  job.first = invocation.has("first");
  job.naming = invocation.naming();
  job.terms = invocation.terms();
  print_submitted(invocation, {submit(invocation.request(), job, options)});
}

int run_submit(const Invocation& invocation) {
  queue_whole(invocation, [&](const Options& options) {
    (invocation.has("again") ? submit_jobs_again : submit_job)(invocation, options);
  });
  return exit_yes;
}

std::string state_of(const Job& job) {
  std::string state = describe_state(job.state, job.progress ? std::nullopt : job.exit_status);
  if (job.progress) state += text::format(" {}/{}", job.progress->done, job.progress->total);
  return state;
}

/// A remark on a job: why it failed or waits, or a sweep's progress. Empty if there is nothing to say.
std::string remark_on(const Job& job) {
  if (job.cause) return text::printable(job.cause->line);
  if (job.starts_by && !job.progress) {
    return text::format("should start {}; {}",
                        describe_wait(*job.starts_by - std::chrono::system_clock::now()),
                        text::printable(job.note));
  }
  if (job.state != JobState::running || !job.progress || !job.note.empty()) return text::printable(job.note);
  std::string words = text::format("{} running", job.progress->running);
  if (job.progress->failed > 0) words += text::format(", {} failed", job.progress->failed);
  if (job.progress->time_left) words += ", about " + time_left(*job.progress->time_left);
  return words;
}

std::vector<std::string> job_row(const Job& job, Time now) {
  const std::optional<Time> end = job.state == JobState::running ? now : job.ended;
  std::vector<std::string> words = job.command;
  if (!words.empty()) words.front().erase(0, words.front().rfind('/') + 1);
  for (std::string& word : words) word = text::shell_quote(word);
  return {job.id,
          state_of(job),
          job.gpus.empty() ? "-" : text::shorten(job.gpus, 16),
          age(job.submitted, now),
          job.started && end ? age(*job.started, *end) : "-",
          job.peak_memory ? format_size(*job.peak_memory) : "-",
          text::printable((job.label.empty() ? "" : '[' + job.label + "] ") + text::join(words, " "))};
}

/// The remarks that go below the table of jobs. Consecutive jobs with the same remark share one line.
std::string job_notes(const std::vector<Job>& jobs) {
  std::string lines;
  for (std::size_t first = 0, last = 0; first < jobs.size(); first = ++last) {
    const std::string remark = remark_on(jobs[first]);
    const std::optional<std::size_t> place = jobs[first].place;
    const auto follows = [&](std::size_t next) {
      return remark_on(jobs[next]) == remark &&
             jobs[next].place == (place ? std::optional(*place + next - first) : place);
    };
    while (last + 1 < jobs.size() && follows(last + 1)) ++last;
    if (remark.empty()) continue;
    std::string line = first == last ? text::format("Job {}: ", jobs[first].id)
                                     : text::format("Jobs {} to {}: ", jobs[first].id, jobs[last].id);
    if (place)
      line += first == last ? text::format("place {}, ", *place)
                            : text::format("places {} to {}, ", *place, *place + last - first);
    lines += text::format("\n{}{}", line, remark);
  }
  return lines.empty() ? "" : '\n' + lines;
}

int run_jobs(const Invocation& invocation) {
  if (invocation.has("clear")) say("cleared " + text::count_of(clear_jobs(), "job"));
  const std::vector<Job> jobs = list_jobs();
  if (invocation.has("json")) {
    print(to_json(jobs));
  } else if (!jobs.empty()) {
    text::Rows rows{{"JOB", "STATE", "GPU", "AGE", "RAN", "PEAK", "COMMAND"}};
    for (const Job& job : jobs) rows.push_back(job_row(job, std::chrono::system_clock::now()));
    print(grid(rows, is_terminal(Stream::out) ? columns(Stream::out) : 400) + job_notes(jobs));
  } else if (!invocation.has("clear")) {
    say("you have no jobs on this host; `gpudibs submit` queues one");
  }
  return exit_yes;
}

int run_logs(const Invocation& invocation) {
  for (const std::string& id :
       invocation.operands.empty() ? std::vector<std::string>(1) : invocation.operands)
    read_log(id, [](std::string_view piece) { write(Stream::out, piece); }, invocation.has("follow"));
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
  const std::vector<Job> jobs = wait_for_jobs(invocation.operands);
  if (invocation.has("json")) print(to_json(jobs));
  for (const Job& job : jobs) {
    if (job.state == JobState::done) continue;
    const std::string remark = remark_on(job);
    say(text::format("job {}: {}{}{}", job.id, state_of(job), remark.empty() ? "" : ": ", remark));
    status = exit_no;
  }
  return status;
}

}  // namespace

constexpr Subcommand submit_command{
    .name = "submit",
    .synopsis = "([REQUEST] [OPTIONS] -- COMMAND... | --again [--first] [ID...])",
    .summary = "queue a background job, and print its id",
    .description =
        "Queues a job, and prints its id. The job runs in this folder and environment, and outlives the "
        "terminal. It claims as `run` does. Under --yield, a job that gave way queues again.",
    .options = submit_options,
    .most_used = "count mem per-gpu after retries",
    .takes_request = true,
    .takes = Takes::job,
    .run = run_submit};

constexpr Subcommand jobs_command{.name = "jobs",
                                  .synopsis = "[--clear] [--json]",
                                  .summary = "list your background jobs",
                                  .options = jobs_options,
                                  .run = run_jobs};

constexpr Subcommand logs_command{.name = "logs",
                                  .synopsis = "[ID...] [-f]",
                                  .summary = "print a background job's output, by default the latest's",
                                  .options = logs_options,
                                  .takes = Takes::operands,
                                  .run = run_logs};

constexpr Subcommand cancel_command{.name = "cancel",
                                    .synopsis = "ID...",
                                    .summary = "stop background jobs, or take them out of the queue",
                                    .takes = Takes::operands,
                                    .run = run_cancel};

constexpr Subcommand wait_command{.name = "wait",
                                  .synopsis = "[ID...] [--json]",
                                  .summary = "wait for background jobs; exit 1 if any did not succeed",
                                  .options = wait_options,
                                  .takes = Takes::operands,
                                  .run = run_wait};

}  // namespace gpudibs::cli
