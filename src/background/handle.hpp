#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpudibs/background.hpp"
#include "jobs/job_file.hpp"
#include "sweep/history.hpp"

namespace gpudibs::background {

/// A job's record as users see it, without its place in the queue. `id` is empty if the job has none.
Job job_of(const std::string& id, const StoredJob& stored);

/// Access to a job by its id: `7`, or `7.3` in a sweep. An open handle still reads after the job's files have
/// been deleted.
class Handle {
 public:
  /// Throws InputError if there is no such job.
  static Handle open(const std::string& id);
  /// Opens an id from `job_ids`. Nothing if the job has since been deleted, or is an ended foreground sweep.
  static std::optional<Handle> open_listed(const std::string& id);

  /// Makes this the handle of job `id`, as `open` would. Within one sweep, the list of jobs is not reread.
  void switch_to(const std::string& id);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] bool is_in_sweep() const { return member_.has_value(); }
  /// The file that stores the job's state. For a job within a sweep, this is the whole sweep's file.
  [[nodiscard]] const jobs::JobFile& file() const { return file_; }
  /// What the job's state file held when this handle was opened, or at the last `read`.
  [[nodiscard]] const StoredJob& stored() const { return stored_; }

  /// The job as it is now, without its place in the queue.
  Job read();

  /// The job's state file, unless the job has ended. For an ended sweep, the files of its still running jobs.
  std::vector<jobs::JobFile> live_records();
  /// Keeps one of a sweep's jobs from starting. Does nothing for any other kind of job.
  void forbid_start();

  /// A file that becomes readable when the job's supervisor ends. It is not open if that can't be watched.
  [[nodiscard]] platform::File watch() const;

 private:
  struct Member {
    sweeps::Folder folder;
    JobList list;
    std::vector<std::uint64_t> keys;
    std::size_t index = 0;
    sweeps::History history{};
  };

  Handle(std::string id, jobs::JobFile file) : id_(std::move(id)), file_(std::move(file)) {}
  [[nodiscard]] bool answers_for(const StoredJob& trial) const;
  Job read_member(Member& member);

  std::string id_;
  jobs::JobFile file_;
  StoredJob stored_ = file_.read();
  std::optional<Member> member_;
};

/// Expands ranges such as `3-5` and `7.1-4`, leaving out jobs that were cleared. Throws InputError.
std::vector<std::string> expand_ids(const std::vector<std::string>& ids);

}  // namespace gpudibs::background
