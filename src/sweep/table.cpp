#include <algorithm>
#include <numeric>

#include "base/columns.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "gpudibs/sweep.hpp"
#include "jobs/log_pipe.hpp"
#include "sweep/results.hpp"

namespace gpudibs {
namespace {

using namespace sweeps;

constexpr std::size_t most_rows = 100;
constexpr std::size_t rows_of_many = 20;
constexpr std::size_t most_tails = 5;
constexpr std::size_t tail_lines = 5;
constexpr std::size_t most_results = 4;

std::string sort_name(const std::string& sort) {
  return sort.substr(sort.starts_with('-') ? 1 : 0);
}

bool is_complete(const JobResult& job) {
  return job.state == JobState::done;
}

bool is_complete(const JobGroup& group) {
  return group.done == group.jobs;
}

/// The indices of jobs or groups, sorted by `cell`. Those that are done come first, since a failed job's
/// value may be premature. Numbers come before other text, and empty cells last.
template <class Row>
std::vector<std::size_t> ranking(const std::vector<Row>& rows, const std::optional<std::string>& sort,
                                 const auto& cell) {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  if (!sort) return order;
  const auto keys = transformed(rows, [&](const Row& row) {
    const std::string content = cell(row);
    const std::optional<double> number = text::to_number(content);
    return std::pair(std::tuple(!is_complete(row), content.empty(), !number),
                     std::pair(number.value_or(0), number ? "" : content));
  });
  std::ranges::stable_sort(order, [&](std::size_t one, std::size_t other) {
    if (keys[one].first != keys[other].first) return keys[one].first < keys[other].first;
    return sort->starts_with('-') ? keys[other].second < keys[one].second
                                  : keys[one].second < keys[other].second;
  });
  return order;
}

/// A cell cut to fit a table: six digits of a long number, 24 characters of text, and `-` for nothing.
std::string short_cell(const std::string& cell) {
  constexpr std::size_t longest_number = 9;
  const std::optional<double> number =
      cell.size() > longest_number && text::contains(cell, ".") ? text::to_number(cell) : std::nullopt;
  if (number) return text::format("{:.6g}", *number);
  return cell.empty() ? "-" : text::shorten(text::printable(cell), 24);
}

/// A cell of `gpudibs results`. A command or a folder is not cut, since its end may be all that differs.
std::string cell_under(const std::string& heading, const std::string& cell) {
  return (heading == "command" || heading == "sweep") && !cell.empty() ? text::printable(cell)
                                                                       : short_cell(cell);
}

/// The position of the column that `sort` names, or 0 without `sort`. Throws InputError.
std::size_t sort_column(const std::vector<std::string>& headings, const std::optional<std::string>& sort) {
  const auto found = sort ? std::ranges::find(headings, sort_name(*sort)) : headings.begin();
  if (found != headings.end()) return static_cast<std::size_t>(found - headings.begin());
  throw InputError("there is no result " + text::quote(sort_name(sort.value_or(""))),
                   "Choose from " + text::printable(text::join(headings, ", ")));
}

/// A result of a group, as in `0.52 ± 0.013`. It says how many jobs gave it, if not all that are done.
std::string mean_cell(const JobGroup& group, const std::string& name) {
  std::string cell = short_cell(text_named(group.mean, name));
  if (const std::optional<double> deviation = text::to_number(text_named(group.deviation, name)))
    cell += text::format(" ± {:.3g}", *deviation);
  const std::string count = text_named(group.count, name);
  return count.empty() || count == std::to_string(group.done) ? cell
                                                              : text::format("{} (of {})", cell, count);
}

std::string state_cell(const JobResult& job, std::string state) {
  if (job.state == JobState::done && job.code == CodeState::other) state += " (other code)";
  if (job.state == JobState::done && job.code == CodeState::unknown) state += " (code unknown)";
  return state;
}

std::vector<std::string> summary_row(const JobResult& job, const std::vector<std::string>& results) {
  std::vector<std::string> cells{std::to_string(job.number),
                                 state_cell(job, describe_state(job.state, job.exit_status)),
                                 job.gpus.empty() ? "-" : text::shorten(text::printable(job.gpus), 16),
                                 job.duration ? format_duration(*job.duration) : "-",
                                 job.peak_memory ? format_size(*job.peak_memory) : "-"};
  for (const std::string& name : results) cells.push_back(short_cell(text_named(job.results, name)));
  cells.push_back(list_of(job).name(job.number - 1));
  return cells;
}

std::string name_in_remark(const JobResult& job) {
  return text::format("Job {}{}{}", job.number, job.sweep.empty() ? "" : " of ", text::printable(job.sweep));
}

/// A line for each of the first jobs that failed or have a note.
std::vector<std::string> remarks_on(const SweepReport& report, bool with_logs) {
  std::vector<std::string> remarks;
  std::size_t tails = 0;
  for (std::size_t index = 0; index < report.jobs.size(); ++index) {
    const JobResult& job = report.jobs[index];
    const bool failed = job.state == JobState::failed;
    if (!failed && (job.state != JobState::done || job.note.empty())) continue;
    const std::string why = text::printable(job.cause ? job.cause->line : job.note);
    const bool has_tail = failed && with_logs && ++tails <= most_tails;
    if (!has_tail && why.empty()) continue;
    if (remarks.size() == rows_of_many) {
      remarks.emplace_back("More jobs failed or have a note; --json lists them all.");
      break;
    }
    const std::string name = name_in_remark(job);
    std::string& lines =
        remarks.emplace_back(failed ? text::format("{} failed{}{}", name, why.empty() ? "" : ": ", why)
                                    : text::format("{} is done, but {}", name, why));
    if (!has_tail) continue;
    lines += text::format("{} log is {}/logs/{}", why.empty() ? "; its" : "\nIts",
                          text::printable(report.folder), text::printable(job.log));
    for (const std::string& line : log_tail(report, index, tail_lines))
      lines += "\n  | " + text::shorten(line, 400);
    lines += '\n';
  }
  return remarks;
}

std::string totals(const SweepReport& report) {
  std::string lines =
      text::format("{} of {} done", report.count(JobState::done), text::count_of(report.jobs.size(), "job"));
  if (report.skipped > 0) lines += text::format(" ({} of them before this run)", report.skipped);
  for (const JobState state :
       {JobState::failed, JobState::interrupted, JobState::cancelled, JobState::running, JobState::waiting}) {
    if (report.count(state) > 0) lines += text::format(", {} {}", report.count(state), to_string(state));
  }
  lines += text::format(". The logs, results.csv and timeline.svg are in {}", text::printable(report.folder));
  if (!report.earlier.empty())
    lines += text::format("\nIt also has {}, which `gpudibs results` shows.",
                          text::count_of(report.earlier.size(), "earlier result"));
  // A job that did not finish may need more than its peak shows.
  const std::optional<Bytes> peak =
      std::ranges::max_element(report.jobs, {}, &JobResult::peak_memory)->peak_memory;
  if (peak && report.count(JobState::done) == report.jobs.size())
    lines += text::format("\nThe largest peak was {}, so --mem {}G would do.", format_size(*peak),
                          ((*peak + (*peak / 10)) / 1_GiB) + 1);
  return lines;
}

}  // namespace

std::vector<std::string> log_tail(const SweepReport& report, std::size_t index, std::size_t lines) {
  const JobResult& job = report.jobs.at(index);
  const auto log = platform::File::open((job.sweep.empty() ? report.folder : job.sweep) + "/logs/" + job.log,
                                        platform::File::Mode::read);
  const std::string end = jobs::end_of_file(log, 16_KiB);
  std::vector<std::string> tail;
  for (const std::string_view line : text::words(end, "\n")) {
    // A progress bar redraws its line after each carriage return, so keep only the last drawing.
    if (const auto states = text::words(line, "\r"); !states.empty())
      tail.push_back(text::printable(text::plain_text(states.back())));
  }
  tail.erase(tail.begin(), tail.end() - static_cast<long>(std::min(lines, tail.size())));
  return tail;
}

SweepTable summarize(const SweepReport& report, const std::optional<std::string>& sort) {
  SweepTable summary;
  std::vector<std::string> results = result_names(report);
  const std::string key = sort_name(sort.value_or(""));
  const bool sorted = sort && std::erase(results, key) > 0;
  if (sorted) results.insert(results.begin(), key);
  if (sort && !sorted) summary.warnings = {"no job has a result " + text::quote(key) + " to sort by"};
  results.resize(std::min(results.size(), most_results));

  text::Rows& rows = summary.rows = {{"JOB", "STATE", "GPU", "TIME", "PEAK"}};
  for (const std::string& name : results) rows.front().push_back(short_cell(name));
  rows.front().emplace_back("WHAT");
  std::size_t failures = 0;
  for (const std::size_t index :
       ranking(report.jobs, sorted ? sort : std::nullopt,
               [&](const JobResult& job) { return text_named(job.results, key); })) {
    const bool early_failure = report.jobs[index].state == JobState::failed && ++failures <= rows_of_many;
    if (report.jobs.size() <= most_rows || early_failure || (sorted && rows.size() <= rows_of_many))
      rows.push_back(summary_row(report.jobs[index], results));
  }
  if (rows.size() == 1) rows.clear();
  const std::string remarks(text::trim(text::join(remarks_on(report, true), "\n")));
  summary.text = (remarks.empty() ? "" : remarks + "\n\n") + totals(report);
  return summary;
}

SweepTable tabulate(const SweepReport& report, const std::optional<std::string>& sort) {
  std::vector<Column> columns = value_columns(report);
  columns.push_back({"state", [](const JobResult& job) { return std::string(to_string(job.state)); }});
  const std::vector<std::string> headings = transformed(columns, &Column::heading);
  const Column& key = columns[sort_column(headings, sort)];

  SweepTable summary{.rows = {transformed(headings, short_cell)},
                     .text = text::join(remarks_on(report, false), "\n")};
  for (const bool is_earlier : {false, true}) {
    const std::vector<JobResult>& jobs = is_earlier ? report.earlier : report.jobs;
    for (const std::size_t index : ranking(jobs, sort, key.cell)) {
      std::vector<std::string>& row = summary.rows.emplace_back();
      for (const Column& column : columns) {
        row.push_back(cell_under(column.heading, column.cell(jobs[index])));
      }
      row.back() = state_cell(jobs[index], is_earlier ? "earlier" : row.back());
    }
  }
  return summary;
}

SweepTable tabulate(const Means& means, const std::optional<std::string>& sort) {
  if (means.groups.empty()) return {};
  std::vector<std::string> headings =
      transformed(means.groups.front().parameters, &Environment::value_type::first);
  const std::size_t shared = headings.size();
  for (const JobGroup& group : means.groups) {
    for (const ResultValue& value : group.mean) {
      if (std::count(headings.begin() + static_cast<long>(shared), headings.end(), value.name) == 0)
        headings.push_back(value.name);
    }
  }
  const std::size_t key = sort ? sort_column(headings, sort) : 0;
  SweepTable table{.rows = {transformed(headings, short_cell)}, .warnings = means.warnings};
  table.rows.front().emplace_back("done");
  for (const std::size_t index : ranking(means.groups, sort, [&](const JobGroup& group) {
         return key < shared ? group.parameters[key].second : text_named(group.mean, headings[key]);
       })) {
    const JobGroup& group = means.groups[index];
    std::vector<std::string>& row = table.rows.emplace_back();
    for (const auto& [name, value] : group.parameters) row.push_back(cell_under(name, value));
    for (std::size_t at = shared; at < headings.size(); ++at) row.push_back(mean_cell(group, headings[at]));
    row.push_back(text::format("{}/{}", group.done, group.jobs));
  }
  return table;
}

}  // namespace gpudibs
