// Jobs and sweeps as --json prints them.

#include "gpudibs/json.hpp"
#include "json/writer.hpp"

namespace gpudibs {
namespace {

Json results_json(const std::vector<ResultValue>& values) {
  Json results = Json::object();
  for (const ResultValue& value : values)
    results[value.name] = value.is_json ? Json::parse(value.text) : Json(value.text);
  return results;
}

Json cause_json(const std::optional<Cause>& cause) {
  return {{"cause", cause ? Json(cause->line) : Json()},
          {"cause_kind", cause ? Json(to_string(cause->kind)) : Json()}};
}

Json seconds_or_null(std::optional<Seconds> time) {
  return time ? Json(time->count()) : Json();
}

Json progress_json(const SweepProgress& progress) {
  return {{"total", progress.total},
          {"done", progress.done},
          {"running", progress.running},
          {"failed", progress.failed},
          {"seconds_left", seconds_or_null(progress.time_left)}};
}

Json job_json(const Job& job) {
  Json json{{"id", job.id},
            {"command", job.command},
            {"directory", job.directory},
            {"wants", unless_empty(job.wants)},
            {"submitted", unix_time(job.submitted)},
            {"state", to_string(job.state)},
            {"gpus", unless_empty(job.gpus)},
            {"started", time_or_null(job.started)},
            {"ended", time_or_null(job.ended)},
            {"exit_status", or_null(job.exit_status)},
            {"peak_memory", or_null(job.peak_memory)},
            {"note", unless_empty(job.note)},
            {"log", job.log},
            {"label", unless_empty(job.label)},
            {"place", or_null(job.place)},
            {"dir", unless_empty(job.dir)},
            {"results", results_json(job.results)},
            {"progress", job.progress ? progress_json(*job.progress) : Json()}};
  json.update(cause_json(job.cause));
  return json;
}

Json row_json(const JobResult& job, const std::string& folder, const JobList& list, std::size_t number) {
  Json parameters = Json::object();
  for (const auto& [name, value] : list.parameters(number - 1)) parameters[name] = value;
  const auto path = [&](const char* part, const std::string& name) {
    return name.empty() ? Json() : Json(folder + part + name);
  };
  Json json{{"number", number},
            {"command", list.command(number - 1)},
            {"state", to_string(job.state)},
            {"exit_status", or_null(job.exit_status)},
            {"seconds", seconds_or_null(job.duration)},
            {"peak_memory", or_null(job.peak_memory)},
            {"gpus", unless_empty(job.gpus)},
            {"note", unless_empty(job.note)},
            {"log", path("/logs/", job.log)},
            {"parameters", parameters},
            {"results", results_json(job.results)},
            {"dir", path("/jobs/", job.dir)},
            {"code", job.code ? Json(to_string(*job.code)) : Json()},
            {"commit", unless_empty(job.commit)}};
  json.update(cause_json(job.cause));
  return json;
}

/// `list` is for the rows that have none of their own.
std::string report_json(const SweepReport& report, const JobList* list) {
  const auto rows = [&](const std::vector<JobResult>& jobs) {
    std::string lines;
    for (std::size_t index = 0; index < jobs.size(); ++index) {
      const JobResult& job = jobs[index];
      if (!job.list && list == nullptr) throw InputError("a row of the report has no list of jobs");
      lines += index == 0 ? "\n" : ",\n";
      lines += dump(job.list ? row_json(job, report.folder, *job.list, job.number)
                             : row_json(job, report.folder, *list, index + 1),
                    -1);
    }
    return lines;
  };
  std::string text =
      dump({{"folder", report.folder}, {"skipped", report.skipped}, {"stopped", report.stopped}}, -1);
  text.replace(text.size() - 1, 1, R"(,"jobs":[)");
  return text + rows(report.jobs) + "\n],\"earlier\":[" + rows(report.earlier) + "]}";
}

}  // namespace

std::string to_json(const std::vector<Job>& jobs, int indent) {
  return dump({{"jobs", json_list(jobs, job_json)}}, indent);
}

std::string to_json(const SweepReport& report, const JobList& jobs) {
  return report_json(report, &jobs);
}

std::string to_json(const SweepReport& report) {
  return report_json(report, nullptr);
}

}  // namespace gpudibs
