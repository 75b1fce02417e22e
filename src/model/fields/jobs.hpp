#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "gpudibs/background.hpp"
#include "model/fields/field.hpp"

// The fields that background jobs and sweeps have in JSON and in Python.
namespace gpudibs {

/// A sweep's job as users see it: with its command and parameters, and with paths for its log and folder.
struct SweepRow {
  JobResult job{};
  std::vector<std::string> command{};
  Environment parameters{};
};

/// The report's row for `jobs[index]`. Its command and parameters come from the job's own `list` member or,
/// if that is absent, from entry `index` of the argument `list`. Throws InputError if both are absent.
SweepRow row_of(const SweepReport& report, const std::vector<JobResult>& jobs, std::size_t index,
                const JobList* list = nullptr);

/// The report's row for each of `jobs`. Throws InputError if a job's `list` member is absent.
std::vector<SweepRow> rows_of(const SweepReport& report, const std::vector<JobResult>& jobs);

ValueClass list_fields(const SweepProgress& progress, const auto& field) {
  field("total", progress.total);
  field("done", progress.done);
  field("running", progress.running);
  field("failed", progress.failed);
  field("seconds_left", progress.time_left);
  return {"SweepProgress", "How far a sweep is. `seconds_left` is absent until it can be estimated."};
}

/// The fields that a background job and a sweep's job share.
void list_ending(const auto& job, const auto& field) {
  field("state", job.state);
  field("gpus", unless_empty(job.gpus));
  field("exit_status", job.exit_status);
  field("peak_memory", job.peak_memory);
  field("note", unless_empty(job.note));
  field("cause", member_of(job.cause, &Cause::line));
  field("cause_kind", member_of(job.cause, &Cause::kind));
  field("dir", unless_empty(job.dir));
  field("results", job.results);
}

ValueClass list_fields(const Job& job, const auto& field) {
  field("id", job.id);
  field("command", job.command);
  field("directory", job.directory);
  field("wants", unless_empty(job.wants));
  field("label", unless_empty(job.label));
  field("submitted", job.submitted);
  field("place", job.place);
  field("starts_by", job.starts_by);
  field("started", job.started);
  field("ended", job.ended);
  field("log", job.log);
  list_ending(job, field);
  field("progress", job.progress);
  return {"Job", "A background job. Its times are Unix times, and `log` and `dir` are paths.",
          "id state command"};
}

ValueClass list_fields(const SweepRow& row, const auto& field) {
  field("number", row.job.number);
  field("command", row.command);
  field("parameters", row.parameters);
  field("seconds", row.job.duration);
  field("log", unless_empty(row.job.log));
  list_ending(row.job, field);
  field("code", row.job.code);
  field("commit", unless_empty(row.job.commit));
  field("sweep", row.job.sweep);
  return {"JobResult", "One of a sweep's jobs.", "number state parameters results"};
}

ValueClass list_fields(const SweepReport& report, const auto& field) {
  field("folder", report.folder);
  field("skipped", report.skipped);
  field("stopped", report.stopped);
  field("jobs", rows_of(report, report.jobs));
  field("earlier", rows_of(report, report.earlier));
  return {"SweepReport",
          "A sweep's jobs. `earlier` has its folder's other finished jobs, such as former runs."};
}

ValueClass list_fields(const JobGroup& group, const auto& field) {
  field("parameters", group.parameters);
  field("jobs", group.jobs);
  field("done", group.done);
  field("mean", group.mean);
  field("std", group.deviation);
  field("count", group.count);
  return {"JobGroup",
          "Jobs that are averaged together. `std` is the sample standard deviation of each result."};
}

ValueClass list_fields(const Means& means, const auto& field) {
  field("groups", means.groups);
  field("warnings", means.warnings);
  return {"Means", "A sweep's results, averaged over some parameters."};
}

}  // namespace gpudibs
