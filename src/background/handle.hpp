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

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] bool is_in_sweep() const { return member_.has_value(); }
  /// For one of a sweep's jobs, the sweep's.
  [[nodiscard]] const jobs::JobFile& file() const { return file_; }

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
    std::size_t number;
    std::uint64_t key;
    sweeps::History history{};
  };

  Handle(std::string id, jobs::JobFile file) : id_(std::move(id)), file_(std::move(file)) {}
  [[nodiscard]] bool answers_for(const StoredJob& sweep, const StoredJob& trial) const;
  Job read_member(Member& member, const StoredJob& sweep);

  std::string id_;
  jobs::JobFile file_;
  std::optional<Member> member_;
};

/// Single ids for ids and ranges. A range leaves out the jobs that were cleared. Throws InputError.
std::vector<std::string> expand_ids(const std::vector<std::string>& ids);

/// Gives each waiting job its place in the queue for GPUs, if that can be read.
void add_places(std::vector<Job>& jobs);

}  // namespace gpudibs::background
