#include "sweep/results.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/csv.hpp"
#include "base/format.hpp"
#include "base/transformed.hpp"
#include "gpudibs/errors.hpp"
#include "json/read_result.hpp"
#include "model/job_table.hpp"

namespace gpudibs::sweeps {
namespace {

constexpr auto outcome_headings =
    std::to_array<std::string_view>({"state", "seconds", "peak_memory", "exit_status", "gpus", "log",
                                     "failure_cause", "code_state", "code_commit", "job_dir"});

std::vector<std::string> outcome_cells(const JobResult& job, bool is_earlier) {
  const auto number = [](const auto& value) { return value ? std::to_string(*value) : ""; };
  return {std::string(is_earlier ? "earlier" : to_string(job.state)),
          job.duration ? text::format("{:.3f}", job.duration->count()) : "",
          number(job.peak_memory),
          number(job.exit_status),
          job.gpus,
          job.log.empty() ? "" : "logs/" + job.log,
          job.cause ? job.cause->line : "",
          std::string(job.code ? to_string(*job.code) : ""),
          job.commit,
          job.dir.empty() ? "" : "jobs/" + job.dir};
}

/// The value of a job's parameter. A job from a job file has one parameter, `command`, which is its line.
std::string parameter_text(const JobResult& job, const std::string& name) {
  const JobTable& table = list_of(job).table();
  for (const JobTable::Parameter& parameter : table.parameters) {
    if (parameter.axis.name == name) return parameter.value(job.number - 1);
  }
  return table.parameters.empty() && name == "command" ? list_of(job).command_line(job.number - 1) : "";
}

void for_each_row(const SweepReport& report, const std::function<void(const JobResult&)>& visit) {
  std::ranges::for_each(report.jobs, visit);
  std::ranges::for_each(report.earlier, visit);
}

std::vector<std::string> parameter_names(const SweepReport& report) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  };
  const JobTable* last = nullptr;
  for_each_row(report, [&](const JobResult& job) {
    if (std::exchange(last, &list_of(job).table()) == &list_of(job).table()) return;
    for (const JobTable::Parameter& parameter : last->parameters) add(parameter.axis.name);
    if (last->parameters.empty()) add("command");
  });
  return names;
}

}  // namespace

const JobList& list_of(const JobResult& job) {
  if (!job.list) throw InputError("a row of the report has no list of jobs");
  return *job.list;
}

std::vector<std::string> result_names(const SweepReport& report) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for_each_row(report, [&](const JobResult& job) {
    for (const ResultValue& value : job.results) {
      if (names.size() < json::most_result_names && seen.insert(value.name).second)
        names.push_back(value.name);
    }
  });
  return names;
}

std::string text_named(const std::vector<ResultValue>& values, const std::string& name) {
  const auto found = std::ranges::find(values, name, &ResultValue::name);
  return found == values.end() ? "" : found->text;
}

std::vector<Column> value_columns(const SweepReport& report) {
  std::vector<Column> columns{{"job", [](const JobResult& job) { return std::to_string(job.number); }}};
  if (!report.jobs.empty() && !report.jobs.front().sweep.empty())
    columns.insert(columns.begin(), {"sweep", &JobResult::sweep});
  const auto add = [&](const std::string& name, const char* prefix, auto text_of) {
    const bool taken =
        std::ranges::count(columns, name, &Column::heading) + std::ranges::count(outcome_headings, name) > 0;
    columns.push_back(
        {taken ? prefix + name : name, [=](const JobResult& job) { return text_of(job, name); }});
  };
  for (const std::string& name : parameter_names(report)) add(name, "parameter.", parameter_text);
  std::size_t position = 0;
  for (const std::string& name : result_names(report)) {
    // Most jobs have the same names in the same order, which saves a search for each cell.
    add(name, "result.", [at = position++](const JobResult& job, const std::string& own) {
      return at < job.results.size() && job.results[at].name == own ? job.results[at].text
                                                                    : text_named(job.results, own);
    });
  }
  return columns;
}

std::string results_csv(const SweepReport& report) {
  const std::vector<Column> columns = value_columns(report);
  std::vector<std::string> row = transformed(columns, &Column::heading);
  row.insert(row.end(), outcome_headings.begin(), outcome_headings.end());
  std::string table = csv::to_row(row);
  for (const bool is_earlier : {false, true}) {
    for (const JobResult& job : is_earlier ? report.earlier : report.jobs) {
      row.clear();
      for (const Column& column : columns) row.push_back(column.cell(job));
      std::ranges::move(outcome_cells(job, is_earlier), std::back_inserter(row));
      table += csv::to_row(row);
    }
  }
  return table;
}

}  // namespace gpudibs::sweeps
