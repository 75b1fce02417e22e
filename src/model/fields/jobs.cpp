#include "model/fields/jobs.hpp"

namespace gpudibs {

SweepRow row_of(const SweepReport& report, const std::vector<JobResult>& jobs, std::size_t index,
                const JobList* list) {
  JobResult job = jobs[index];
  if (job.list) {
    list = &*job.list;
  } else {
    job.number = index + 1;
  }
  if (list == nullptr) throw InputError("a row of the report has no list of jobs");
  if (job.sweep.empty()) job.sweep = report.folder;
  if (!job.log.empty()) job.log = job.sweep + "/logs/" + job.log;
  if (!job.dir.empty()) job.dir = job.sweep + "/jobs/" + job.dir;
  return {job, list->command(job.number - 1), list->parameters(job.number - 1)};
}

std::vector<SweepRow> rows_of(const SweepReport& report, const std::vector<JobResult>& jobs) {
  std::vector<SweepRow> rows;
  rows.reserve(jobs.size());
  for (std::size_t index = 0; index < jobs.size(); ++index) rows.push_back(row_of(report, jobs, index));
  return rows;
}

}  // namespace gpudibs
