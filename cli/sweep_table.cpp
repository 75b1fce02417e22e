#include "sweep_table.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::size_t most_rows = 100;
constexpr std::size_t tail_lines = 5;

std::vector<std::string> row(const JobResult& job, std::size_t index, const JobList& jobs) {
  std::string state(to_string(job.state));
  if (job.state == JobState::failed && job.exit_status) state += text::format(" ({})", *job.exit_status);
  return {std::to_string(index + 1),
          state,
          job.gpus.empty() ? "-" : text::shorten(job.gpus, 16),
          job.duration ? format_duration(*job.duration) : "-",
          job.peak_memory ? format_size(*job.peak_memory) : "-",
          jobs.label(index)};
}

std::string failure(const SweepReport& report, std::size_t index) {
  const JobResult& job = report.jobs[index];
  std::string lines = paint(text::format("Job {} failed", index + 1), Style::red) +
                      text::format("{}; its log is {}/logs/{}", job.note.empty() ? "" : ": " + job.note,
                                   text::printable(report.folder), job.log);
  for (const std::string& line : log_tail(report, index, tail_lines))
    lines += "\n  | " + text::shorten(line, 400);
  return lines;
}

std::string totals(const SweepReport& report) {
  std::string lines =
      text::format("{} of {} done", report.count(JobState::done), text::count_of(report.jobs.size(), "job"));
  if (report.skipped > 0) lines += text::format(" ({} of them earlier)", report.skipped);
  for (const JobState state :
       {JobState::failed, JobState::interrupted, JobState::running, JobState::waiting}) {
    if (report.count(state) > 0) lines += text::format(", {} {}", report.count(state), to_string(state));
  }
  lines += text::format(". The logs and timeline.svg are in {}", text::printable(report.folder));
  const std::optional<Bytes> peak =
      std::ranges::max_element(report.jobs, {}, &JobResult::peak_memory)->peak_memory;
  if (peak)
    lines += text::format("\nThe largest peak was {}, so --mem {}G would do.", format_size(*peak),
                          ((*peak + (*peak / 10)) / 1_GiB) + 1);
  return lines;
}

}  // namespace

std::string sweep_table(const SweepReport& report, const JobList& jobs, std::size_t width) {
  std::vector<std::vector<std::string>> rows{{"JOB", "STATE", "GPU", "TIME", "PEAK", "WHAT"}};
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < report.jobs.size() && rows.size() <= most_rows; ++index) {
    const bool failed = report.jobs[index].state == JobState::failed;
    if (failed || report.jobs.size() <= most_rows) rows.push_back(row(report.jobs[index], index, jobs));
    if (failed) parts.push_back(failure(report, index));
  }
  if (report.count(JobState::failed) > parts.size())
    parts.emplace_back("More jobs failed; --json lists them all.");
  if (rows.size() > 1) parts.insert(parts.begin(), grid(rows, width));
  parts.push_back(totals(report));
  return text::join(parts, "\n\n");
}

}  // namespace gpudibs::cli
