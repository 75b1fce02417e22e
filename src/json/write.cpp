// What --json prints, derived from the descriptions in model/fields.

#include <cmath>

#include "gpudibs/json.hpp"
#include "json/writer.hpp"
#include "model/fields/jobs.hpp"
#include "model/fields/reports.hpp"

namespace gpudibs {
namespace {

enum class Document : std::uint8_t { report, snapshot };

template <class Value>
Json encode(const Value& value, Document document = Document::report);

Json encode_fields(const Described auto& value, Document document) {
  Json object = Json::object();
  list_fields(value, [&](const char* key, const auto& member, Trait trait = {}) {
    if (trait == Trait::python_only || (trait == Trait::status_only && document == Document::snapshot))
      return;
    Json encoded = encode(member, document);
    if (trait != Trait::inlined) {
      object[key] = std::move(encoded);
    } else if (!encoded.is_null()) {
      object.update(encoded);
    }
  });
  return object;
}

template <class Value>
Json encode(const Value& value, [[maybe_unused]] Document document) {
  if constexpr (Described<Value>) {
    return encode_fields(value, document);
  } else if constexpr (std::same_as<Value, std::vector<ResultValue>>) {
    Json object = Json::object();
    for (const auto& [name, text, is_json] : value) object[name] = is_json ? Json::parse(text) : Json(text);
    return object;
  } else if constexpr (std::same_as<Value, Environment>) {
    return Json::object_t(value.begin(), value.end());
  } else if constexpr (is_instance<Value, std::vector>) {
    return json_list(value, [&](const auto& element) { return encode(element, document); });
  } else if constexpr (is_instance<Value, std::optional>) {
    return value ? encode(*value, document) : Json();
  } else if constexpr (std::same_as<Value, double>) {
    const bool whole = value == std::floor(value) && std::abs(value) < 1e15;
    return whole ? Json(static_cast<long long>(value)) : Json(value);  // 26, not 26.0
  } else {
    return plain(value);
  }
}

/// A document whose only key holds a list.
std::string list_document(const char* key, const auto& values, int indent) {
  return dump({{key, encode(values)}}, indent);
}

/// A sweep's report as JSON, built a row at a time, since a million rows in one tree would take gigabytes.
/// `list` describes the jobs whose results don't refer to a JobList of their own.
std::string sweep_document(const SweepReport& report, const JobList* list) {
  const auto rows = [&](const std::vector<JobResult>& jobs) {
    std::string lines;
    for (std::size_t index = 0; index < jobs.size(); ++index)
      lines += (index == 0 ? "\n" : ",\n") + dump(encode(row_of(report, jobs, index, list)), -1);
    return lines;
  };
  Json head =
      encode(SweepReport{.folder = report.folder, .skipped = report.skipped, .stopped = report.stopped});
  head.erase("jobs");
  head.erase("earlier");
  std::string text = dump(head, -1);
  text.pop_back();  // the closing brace
  return text + R"(,"jobs":[)" + rows(report.jobs) + "\n],\"earlier\":[" + rows(report.earlier) + "]}";
}

}  // namespace

std::string to_json(const Machine& machine, int indent) {
  return dump(encode(Status{.machine = machine}, Document::snapshot), indent);
}

std::string to_json(const Decision& decision, int indent) {
  return dump(encode(decision), indent);
}

std::string to_json(const Hold& hold, int indent) {
  return dump(encode(hold), indent);
}

std::string to_json(const Status& status, int indent) {
  return dump(encode(status), indent);
}

std::string to_json(const Usage& usage, int indent) {
  return dump(encode(usage), indent);
}

std::string to_json(const PressureReport& report, int indent) {
  return dump(encode(report), indent);
}

std::string to_json(const BuildPlan& plan, int indent) {
  return dump(encode(plan), indent);
}

std::string to_json(const std::vector<HostStatus>& hosts, int indent) {
  return list_document("hosts", hosts, indent);
}

std::string to_json(const std::vector<Feature>& features, int indent) {
  return list_document("features", features, indent);
}

std::string to_json(const std::vector<CheckReport>& reports, int indent) {
  return list_document("targets", reports, indent);
}

std::string to_json(const std::vector<Finding>& findings, int indent) {
  return list_document("findings", findings, indent);
}

std::string to_json(const std::vector<Job>& jobs, int indent) {
  return list_document("jobs", jobs, indent);
}

std::string to_json(const Job& job, int indent) {
  return dump(encode(job), indent);
}

std::string to_json(const Means& means, int indent) {
  return dump(encode(means), indent);
}

std::string to_json(const SweepReport& report, const JobList& jobs) {
  return sweep_document(report, &jobs);
}

std::string to_json(const SweepReport& report) {
  return sweep_document(report, nullptr);
}

}  // namespace gpudibs
