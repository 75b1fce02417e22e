#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "sweep/results.hpp"

namespace gpudibs {
namespace {

/// A result's value, if it is a number. NaN counts, so that a run that diverged shows in its group's mean.
std::optional<double> number_in(const ResultValue& value) {
  if (value.text == "NaN") return std::nan("");
  if (value.text == "Infinity") return HUGE_VAL;
  if (value.text == "-Infinity") return -HUGE_VAL;
  return text::to_number(value.text);
}

ResultValue as_result(const std::string& name, double number) {
  if (std::isfinite(number)) return {name, text::format("{}", number), true};
  if (std::isnan(number)) return {name, "NaN"};
  return {name, number > 0 ? "Infinity" : "-Infinity"};
}

void add_statistics(JobGroup& group, const std::string& name, const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  group.mean.push_back(as_result(name, mean));
  group.deviation.push_back(values.size() > 1 ? as_result(name, std::sqrt(squares / (count - 1)))
                                              : ResultValue{name, "null", true});
  group.count.push_back(as_result(name, count));
}

void fill_group(JobGroup& group, const std::vector<const JobResult*>& jobs,
                const std::vector<std::string>& names) {
  std::map<std::string, std::vector<double>> numbers;
  group.jobs = jobs.size();
  for (const JobResult* job : jobs) {
    if (job->state != JobState::done) continue;
    ++group.done;
    for (const ResultValue& value : job->results) {
      if (const std::optional<double> number = number_in(value)) numbers[value.name].push_back(*number);
    }
  }
  for (const std::string& name : names) {
    if (numbers.contains(name)) add_statistics(group, name, numbers[name]);
  }
}

bool mixes_code(const std::vector<const JobResult*>& jobs) {
  const auto has = [&](CodeState code) {
    return std::ranges::any_of(
        jobs, [&](const JobResult* job) { return job->state == JobState::done && job->code == code; });
  };
  return has(CodeState::current) && has(CodeState::other);
}

/// The columns by which jobs are grouped: all their parameters but those in `over`.
std::vector<sweeps::Column> shared_columns(const SweepReport& report, const std::vector<std::string>& over) {
  std::vector<sweeps::Column> columns = sweeps::value_columns(report);
  columns.resize(columns.size() - sweeps::result_names(report).size());
  std::erase_if(columns, [](const sweeps::Column& column) { return column.heading == "job"; });
  const std::vector<std::string> names = transformed(columns, &sweeps::Column::heading);
  for (const std::string& name : over) {
    if (std::ranges::count(names, name) == 0)
      throw InputError("there is no parameter " + text::quote(name) + " to average over",
                       "Choose from " + text::printable(text::join(names, ", ")));
    std::erase_if(columns, [&](const sweeps::Column& column) { return column.heading == name; });
  }
  return columns;
}

}  // namespace

Means average(const SweepReport& report, const std::vector<std::string>& over) {
  const std::vector<sweeps::Column> columns = shared_columns(report, over);
  Means means;
  std::map<Environment, std::vector<const JobResult*>> members;
  for (const JobResult& job : report.jobs) {
    const Environment shared = transformed(
        columns, [&](const sweeps::Column& column) { return std::pair(column.heading, column.cell(job)); });
    if (!members.contains(shared)) means.groups.push_back({shared});
    members[shared].push_back(&job);
  }
  const std::vector<std::string> names = sweeps::result_names(report);
  for (JobGroup& group : means.groups) fill_group(group, members[group.parameters], names);
  if (std::ranges::any_of(members, [](const auto& group) { return mixes_code(group.second); }))
    means.warnings.emplace_back(
        "some means mix results of different code. `sweep --again` runs all the jobs anew");
  return means;
}

}  // namespace gpudibs
