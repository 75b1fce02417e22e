#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpudibs/background.hpp"
#include "jobs/job_file.hpp"
#include "sweep/history.hpp"

namespace gpudibs::background {

/// A job that has an id: `7`, or `7.3` in a sweep. It keeps its files open, so it can be read after the job
/// is cleared.
class Handle {
 public:
  /// Throws InputError if there is no such job.
  static Handle open(const std::string& id);
  /// For an id from `job_ids`. Nothing if the job was cleared meanwhile, or is a sweep whose caller has gone.
  static std::optional<Handle> open_listed(const std::string& id);

  /// Makes this the handle of job `id`, as `open` would. Within one sweep, its list is not read again.
  void switch_to(const std::string& id);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] bool is_in_sweep() const { return member_.has_value(); }
  /// The job's record. One of a sweep's jobs has its sweep's record here.
  [[nodiscard]] const jobs::JobFile& file() const { return file_; }
  /// What the job's record held when this handle was opened, or at the last `read`.
  [[nodiscard]] const StoredJob& stored() const { return stored_; }

  /// Without its place in the queue.
  Job read();

  /// Its record, unless it has ended. For a sweep that has, those of its jobs that go on without it.
  std::vector<jobs::JobFile> live_records();
  /// Keeps one of a sweep's jobs from starting. Any other job needs only its record marked.
  void forbid_start();

  /// A file that may become ready when the job ends.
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

/// Single ids for ids and ranges. A range leaves out the jobs that were cleared. Throws InputError.
std::vector<std::string> expand_ids(const std::vector<std::string>& ids);

/// The user's jobs on this host, oldest first. A waiting job has its place in the queue, if that can be read.
std::vector<Job> read_all_jobs();

}  // namespace gpudibs::background
