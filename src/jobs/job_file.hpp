#pragma once

#include <optional>
#include <string>

#include "gpudibs/errors.hpp"
#include "model/job.hpp"
#include "platform/file.hpp"
#include "supervisor/launcher.hpp"

// The file that stores a job's state. The job and its supervisors keep it locked, so if it is unlocked and
// shows no end, the job was interrupted. Progress is overwritten in place, and flags such as "cancelled" are
// bits of the file's mode, so both can be written on a full disk.
namespace gpudibs::jobs {

class JobFile {
 public:
  /// Creates a record atomically and already locked, replacing any at `path`. Throws Error.
  static JobFile create(const std::string& path, const StoredJob& job);
  /// Opens a record for reading. Nothing if there is no such file.
  static std::optional<JobFile> open(const std::string& path);
  /// Takes over the locked file from the process that created it.
  explicit JobFile(platform::File file) : file_(std::move(file)) {}

  [[nodiscard]] const platform::File& file() const { return file_; }

  /// The job as others should see it: one that died without recording an end, or can't be read, has ended.
  [[nodiscard]] StoredJob read() const;
  /// The record exactly as it is written. Throws InputError if it is damaged.
  [[nodiscard]] StoredJob parse() const;
  void save(Progress progress) const;
  [[nodiscard]] bool is_locked() const;
  /// Drops the record's lock, even if processes that the job left behind still have the file open.
  void unlock() const;

  /// Each `mark_` function sets a flag on the job's file, or throws Error. The supervisor notices the flag
  /// within seconds, or at once after `wake`.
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

/// If the job runs with no supervisor left, stops it and waits for its end. Otherwise does nothing.
void stop_if_orphaned(const JobFile& record);

/// A request to stop the job, if its record is marked cancelled or this process was signalled.
std::optional<supervisor::Stop> stop_request(const JobFile& file);

Error cannot_write(const std::string& path, std::error_code error, const std::string& remedy = "");

}  // namespace gpudibs::jobs
