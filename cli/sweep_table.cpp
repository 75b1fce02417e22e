#include "sweep_table.hpp"

#include <algorithm>

#include "api/internal.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "ranking.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::size_t most_rows = 100;
constexpr std::size_t rows_of_many = 20;
constexpr std::size_t most_tails = 5;
constexpr std::size_t tail_lines = 5;
constexpr std::size_t most_results = 4;

std::string result_text(const JobResult& job, const std::string& name) {
  const ResultValue* value = jobs::find_result(job, name);
  return value == nullptr ? "" : value->text;
}

std::vector<std::string> row(const JobResult& job, std::size_t index, const JobList& jobs,
                             const std::vector<std::string>& results) {
  std::string state(to_string(job.state));
  if (job.state == JobState::failed && job.exit_status) state += text::format(" ({})", *job.exit_status);
  std::vector<std::string> cells{std::to_string(index + 1), state,
                                 job.gpus.empty() ? "-" : text::shorten(job.gpus, 16),
                                 job.duration ? format_duration(*job.duration) : "-",
                                 job.peak_memory ? format_size(*job.peak_memory) : "-"};
  for (const std::string& name : results) cells.push_back(short_cell(result_text(job, name)));
  cells.push_back(jobs.name(index));
  return cells;
}

/// Of many jobs, only the best and the first failures.
std::string table(const SweepReport& report, const JobList& jobs, const std::optional<std::string>& sort,
                  std::size_t width) {
  std::vector<std::string> results = jobs::result_names(report);
  const std::string key = sort_name(sort.value_or(""));
  const bool sorted = sort && std::erase(results, key) > 0;
  if (sorted) results.insert(results.begin(), key);
  if (sort && !sorted) warn({"no job has a result " + text::quote(key) + " to sort by"});
  results.resize(std::min(results.size(), most_results));

  std::vector<std::vector<std::string>> rows{{"JOB", "STATE", "GPU", "TIME", "PEAK"}};
  for (const std::string& name : results) rows.front().push_back(short_cell(name));
  rows.front().emplace_back("WHAT");
  std::size_t failures = 0;
  const auto cell = [&](std::size_t index) { return sorted ? result_text(report.jobs[index], key) : ""; };
  for (const std::size_t index : ranking(sort.value_or(""), report.jobs.size(), cell)) {
    const bool early_failure = report.jobs[index].state == JobState::failed && ++failures <= rows_of_many;
    if (report.jobs.size() <= most_rows || early_failure || (sorted && rows.size() <= rows_of_many))
      rows.push_back(row(report.jobs[index], index, jobs, results));
  }
  return rows.size() > 1 ? grid(rows, width) : "";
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
  lines += text::format(". The logs, results.csv and timeline.svg are in {}", text::printable(report.folder));
  const std::optional<Bytes> peak =
      std::ranges::max_element(report.jobs, {}, &JobResult::peak_memory)->peak_memory;
  if (peak)
    lines += text::format("\nThe largest peak was {}, so --mem {}G would do.", format_size(*peak),
                          ((*peak + (*peak / 10)) / 1_GiB) + 1);
  return lines;
}

}  // namespace

std::string sweep_table(const SweepReport& report, const JobList& jobs,
                        const std::optional<std::string>& sort, std::size_t width) {
  std::vector<std::string> parts{table(report, jobs, sort, width)};
  std::size_t remarks = 0;
  for (std::size_t index = 0; index < report.jobs.size(); ++index) {
    const JobResult& job = report.jobs[index];
    const bool failed = job.state == JobState::failed;
    if ((!failed && (job.state != JobState::done || job.note.empty())) || ++remarks > most_tails) continue;
    parts.push_back(failed ? failure(report, index)
                           : text::format("Job {} is done, but {}", index + 1, job.note));
  }
  if (remarks > most_tails) parts.emplace_back("More jobs failed or have a note; --json lists them all.");
  parts.push_back(totals(report));
  std::erase(parts, "");
  return text::join(parts, "\n\n");
}

}  // namespace gpudibs::cli
