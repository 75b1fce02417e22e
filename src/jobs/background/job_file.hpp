#pragma once

#include <string>
#include <vector>

#include "model/job.hpp"
#include "platform/file.hpp"

// A background job's file, in the user's folder for this host. The job's supervisor and the job keep it
// locked, so one that is unlocked and has no end was interrupted. Its progress is overwritten in place, which
// a full disk allows.
namespace gpudibs::jobs {

class JobFile {
 public:
  /// Gives the job the next id, and returns its file, locked. Throws Error.
  static JobFile create(const Job& job);

  /// Throws InputError if there is none.
  static JobFile open(const std::string& id);

  /// Takes over the locked file from the process that created it.
  JobFile(std::string id, platform::File file) : id_(std::move(id)), file_(std::move(file)) {}

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const platform::File& file() const { return file_; }
  [[nodiscard]] std::string log_path() const;

  /// For a reader, who does not have the lock. A file that can't be read is a job with a note that says so.
  [[nodiscard]] StoredJob read() const;

  /// As it is written. Throws InputError.
  [[nodiscard]] StoredJob parse() const;

  void save(StoredJob stored) const;

  /// The mark is the file's mode, which takes no space.
  void mark_cancelled() const;
  [[nodiscard]] bool is_cancelled() const;

  /// With its log.
  void remove() const;

 private:
  [[nodiscard]] StoredJob parse_patiently() const;

  std::string id_;
  platform::File file_;
};

/// In the order of submission.
std::vector<std::string> job_ids();

}  // namespace gpudibs::jobs
