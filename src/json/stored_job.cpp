#include "json/stored_job.hpp"

#include "gpudibs/json.hpp"
#include "json/values.hpp"
#include "json/writer.hpp"

namespace gpudibs {
namespace {

constexpr int job_version = 1;

Json process_json(const ProcessId& process) {
  return {{"pid", process.pid}, {"start_time", process.start_time}, {"namespace", process.pid_namespace}};
}

json::Schema process_id_schema(ProcessId& process) {
  return json::object({{"pid", json::integer(process.pid)},
                       {"start_time", json::bytes(process.start_time)},
                       {"namespace", json::bytes(process.pid_namespace)}});
}

Json description_of(const Job& job) {
  return {{"command", job.command},
          {"directory", job.directory},
          {"wants", unless_empty(job.wants)},
          {"submitted", unix_time(job.submitted)}};
}

Json progress_of(const Job& job) {
  return {{"state", to_string(job.state)},           {"gpus", unless_empty(job.gpus)},
          {"started", time_or_null(job.started)},    {"ended", time_or_null(job.ended)},
          {"exit_status", or_null(job.exit_status)}, {"peak_memory", or_null(job.peak_memory)},
          {"note", unless_empty(job.note)}};
}

/// As it is, unlike `json::string`, since it is the user's own.
json::Schema exact_string(std::string& target) {
  return json::scalar(target, "a string", [](const json::Scalar& value) {
    return value.is_string() ? std::optional(value.get<std::string>()) : std::nullopt;
  });
}

}  // namespace

std::string to_json(const std::vector<Job>& jobs, int indent) {
  const auto whole = [](const Job& job) {
    Json json{{"id", job.id}};
    json.update(description_of(job));
    json.update(progress_of(job));
    json["log"] = job.log;
    return json;
  };
  return dump({{"jobs", json_list(jobs, whole)}}, indent);
}

std::string json::job_progress(const StoredJob& stored) {
  Json json{{"gpudibs_job", job_version}};
  json.update(progress_of(stored.job));
  json.update({{"supervisor", process_json(stored.supervisor)},
               {"process", process_json(stored.process)},
               {"claim", stored.claim}});
  return dump(json, -1);
}

std::string json::job_description(const Job& job) {
  return dump(description_of(job), -1);
}

void json::read_job_line(std::string_view line, StoredJob& stored) {
  Job& job = stored.job;
  const Schema version{"a whole number", [](const Scalar& value) {
                         if (value != job_version) throw InputError("it is of a newer gpudibs");
                         return true;
                       }};
  read(line,
       object({{"gpudibs_job", version},
               {"state", one_of(job.state, job_state_names)},
               {"gpus", string(job.gpus)},
               {"started", timestamp(job.started)},
               {"ended", timestamp(job.ended)},
               {"exit_status", integer(job.exit_status)},
               {"peak_memory", bytes(job.peak_memory)},
               {"note", string(job.note)},
               {"supervisor", process_id_schema(stored.supervisor)},
               {"process", process_id_schema(stored.process)},
               {"claim", string(stored.claim)},
               {"command", list([&] { return exact_string(job.command.emplace_back()); })},
               {"directory", exact_string(job.directory)},
               {"wants", string(job.wants)},
               {"submitted", timestamp(job.submitted)}}),
       "gpudibs submit");
}

}  // namespace gpudibs
