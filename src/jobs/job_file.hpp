#pragma once

#include <optional>
#include <string>

#include "gpudibs/errors.hpp"
#include "model/job.hpp"
#include "platform/file.hpp"
#include "supervisor/launcher.hpp"

// A job's record. The job and its supervisors keep it locked, so one that is unlocked and has no end was
// interrupted. Its progress is overwritten in place and its marks are its file's mode, so a full disk stops
// neither.
namespace gpudibs::jobs {

class JobFile {
 public:
  /// The record appears whole and locked, in place of any that was there. Throws Error.
  static JobFile create(const std::string& path, const StoredJob& job);
  /// For a reader. Nothing if there is no such file.
  static std::optional<JobFile> open(const std::string& path);
  /// Takes over the locked file from the process that created it.
  explicit JobFile(platform::File file) : file_(std::move(file)) {}

  [[nodiscard]] const platform::File& file() const { return file_; }

  /// For a reader. A job that has gone without an end is given one, and so is a file that can't be read.
  [[nodiscard]] StoredJob read() const;
  /// As it is written. Throws InputError.
  [[nodiscard]] StoredJob parse() const;
  void save(Progress progress) const;
  [[nodiscard]] bool is_locked() const;
  /// Also for the copies of the lock that a job's leftovers have.
  void unlock() const;

  /// Marks are noticed soon, or at once after `wake`. They throw Error.
  void mark_cancelled() const;
  void mark_first() const;
  void wake() const;
  [[nodiscard]] bool is_cancelled() const;
  [[nodiscard]] bool is_marked_first() const;
  void clear_first_mark() const;

 private:
  void change_mode(std::filesystem::perms add, std::filesystem::perms remove) const;

  platform::File file_;
};

/// Stops a job that runs with no supervisor left, and returns once it has ended. Any other it leaves alone.
void stop_if_orphaned(const JobFile& record);

/// What a job with this record has been told from outside, if that is to stop.
std::optional<supervisor::Stop> stop_request(const JobFile& file);

Error cannot_write(const std::string& path, std::error_code error, const std::string& remedy = "");

}  // namespace gpudibs::jobs
