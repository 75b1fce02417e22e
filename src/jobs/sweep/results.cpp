#include "jobs/sweep/results.hpp"

#include <algorithm>
#include <array>

#include "base/csv.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "gpudibs/errors.hpp"
#include "json/read_result.hpp"
#include "platform/encoding.hpp"
#include "platform/file.hpp"

namespace gpudibs::jobs {
namespace {

constexpr std::size_t largest_result = 64_KiB;
constexpr std::size_t most_result_names = 200;

std::vector<ResultValue> read_result_file(const std::string& path) {
  std::string content = platform::read_file(path, largest_result).value_or("");
  if (content.size() > largest_result) throw InputError("it is larger than 64 KiB");
  return content.empty() ? std::vector<ResultValue>()
                         : json::read_result(platform::decode_text(std::move(content)));
}

}  // namespace

std::string result_path(const std::string& folder, const std::string& log) {
  return text::format("{}/results/{}.json", folder, log.substr(0, log.rfind('.')));
}

void read_results(SweepReport& report) {
  for (JobResult& job : report.jobs) {
    if (!job.duration) continue;
    try {
      job.results = read_result_file(result_path(report.folder, job.log));
    } catch (const InputError& error) {
      if (job.note.empty()) job.note = text::format("its result can't be read: {}", error.what());
    }
  }
}

std::vector<std::string> result_names(const SweepReport& report) {
  std::vector<std::string> names;
  for (const JobResult& job : report.jobs) {
    for (const ResultValue& value : job.results) {
      if (names.size() < most_result_names && std::ranges::find(names, value.name) == names.end())
        names.push_back(value.name);
    }
  }
  return names;
}

const ResultValue* find_result(const JobResult& job, const std::string& name) {
  const auto found = std::ranges::find(job.results, name, &ResultValue::name);
  return found == job.results.end() ? nullptr : &*found;
}

std::string results_csv(const SweepReport& report, const JobList& jobs) {
  const std::vector<std::string> last{"state", "seconds", "peak_memory", "exit_status", "gpus", "log"};
  const std::vector<std::string> results = result_names(report);
  std::vector<std::string> row{"job"};
  const auto add_heading = [&](const std::string& name, const char* prefix) {
    const bool taken = std::ranges::count(row, name) + std::ranges::count(last, name) > 0;
    row.push_back(taken ? prefix + name : name);
  };
  const auto parameters_of = [&](std::size_t index) {
    std::vector<std::pair<std::string, std::string>> parameters = jobs.parameters(index);
    if (parameters.empty()) parameters.emplace_back("command", jobs.command_line(index));
    return parameters;
  };
  for (const auto& [name, value] : parameters_of(0)) add_heading(name, "parameter.");
  for (const std::string& name : results) add_heading(name, "result.");
  row.insert(row.end(), last.begin(), last.end());

  std::string table = csv::to_row(row);
  const auto number = [](const auto& value) { return value ? std::to_string(*value) : ""; };
  for (std::size_t index = 0; index < report.jobs.size(); ++index) {
    const JobResult& job = report.jobs[index];
    row = {std::to_string(index + 1)};
    for (auto& [name, value] : parameters_of(index)) row.push_back(std::move(value));
    for (const std::string& name : results) {
      const ResultValue* value = find_result(job, name);
      row.push_back(value == nullptr ? "" : value->text);
    }
    row.insert(row.end(),
               {std::string(to_string(job.state)),
                job.duration ? text::format("{:.3f}", job.duration->count()) : "", number(job.peak_memory),
                number(job.exit_status), job.gpus, job.log.empty() ? "" : "logs/" + job.log});
    table += csv::to_row(row);
  }
  return table;
}

}  // namespace gpudibs::jobs
