#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.hpp"
#include "gpudibs/probe.hpp"
#include "jobs/job_file.hpp"

// The state folder: this user's records and logs of the jobs on this host that have an id.
namespace gpudibs::jobs {

/// A job's id in its two parts: `7`, or `7.3` for the third job of sweep 7.
struct JobId {
  explicit JobId(std::string_view id)
      : record(id.substr(0, id.find('.'))), member(id.substr(record.size())) {}
  [[nodiscard]] std::optional<unsigned> number() const { return text::to_integer<unsigned>(record); }

  std::string record;  ///< `7`, which names the job's record, or its sweep's
  std::string member;  ///< `.3`; empty unless the job is one of a sweep's
};

/// False once the job or its sweep has been cleared, or a sweep in the foreground has ended.
bool is_listed(const std::string& id);
std::string record_path(const std::string& id);
std::string log_path(const std::string& id);

/// Creates a subfolder of the state folder if need be, and returns its path. Throws Error.
std::string make_subfolder(const std::string& name);

/// Sets the paths of a job's own folder and of its result file, under the state folder. Throws Error.
void give_own_folder(JobSpec& spec, const std::string& name);

/// Reserves a job id that was never used before. Throws Error.
std::string take_next_id(const Options& options);

/// Takes the lock for replacing jobs' files, so that two callers can't both requeue one job. Throws Error.
platform::File lock_records(const Options& options);

/// A unique name for the private folder of a job started by `gpudibs run`, which has no job id to name it by.
std::string run_folder_name();
/// Removes the empty folders of runs that ended with no supervisor to clean up.
void remove_empty_run_folders();

/// The ids of all the jobs that have a record, oldest first.
std::vector<std::string> job_ids();

/// Forgets a job, and deletes its log. Its own folder stays unless that is empty.
void remove_job(const std::string& id);

}  // namespace gpudibs::jobs
