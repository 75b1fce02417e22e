#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "jobs/job_file.hpp"

namespace gpudibs::sweeps {

/// A sweep's folder. Its paths stay right if it is moved or renamed.
class Folder {
 public:
  /// Opens an existing sweep's folder. Throws InputError if it has no journal.
  static Folder open(const std::string& path);
  /// Opens a sweep's folder, creating it and its subfolders if need be. Throws Error.
  static Folder create(const std::string& path);
  Folder(platform::File directory, std::string name)
      : directory_(std::move(directory)), name_(std::move(name)) {}

  [[nodiscard]] const platform::File& directory() const { return directory_; }
  /// The folder's path as the user gave it, or its absolute path if it has moved since.
  [[nodiscard]] std::string name() const;
  /// The folder's present absolute path, followed by `part`, which begins with a slash.
  [[nodiscard]] std::string path(std::string_view part = "") const;

  /// The paths of a job's log, result and own folder. `job` is the `name` in the job's journal entry.
  [[nodiscard]] std::string log_path(const std::string& job) const { return path("/logs/" + job + ".log"); }
  [[nodiscard]] std::string result_path(const std::string& job) const {
    return path("/results/" + job + ".json");
  }
  [[nodiscard]] std::string own_folder(const std::string& job) const { return path("/jobs/" + job); }

  /// The path of a job's state file, which exists from before the job starts until its end is in the journal.
  [[nodiscard]] std::string record_path(std::uint64_t key) const;
  [[nodiscard]] std::map<std::uint64_t, jobs::JobFile> records() const;

  /// Locks the folder for one sweep. Throws InputError if another sweep has locked it.
  [[nodiscard]] platform::File lock() const;
  [[nodiscard]] bool is_locked() const;

  /// Stores a list of jobs in the folder, and returns the name by which `load_list` finds it. Throws Error.
  [[nodiscard]] std::string store_list(const JobList& list) const;
  [[nodiscard]] JobList load_list(const std::string& name) const;
  /// Stores a growing list in place of its earlier self. Throws Error.
  void replace_list(const std::string& name, const JobList& list) const;

  /// Deletes the folder, apart from what jobs have left in their own folders.
  void discard() const;

 private:
  platform::File directory_;
  std::string name_;
};

Error cannot_write(const std::string& path, std::error_code error);

}  // namespace gpudibs::sweeps
