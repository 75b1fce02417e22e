#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "jobs/job_file.hpp"

namespace gpudibs::sweeps {

/// A sweep's folder. Its paths stay right if it is moved or renamed.
class Folder {
 public:
  /// Throws InputError if it has no journal.
  static Folder open(const std::string& path);
  /// Makes it if need be. Throws Error.
  static Folder create(const std::string& path);
  Folder(platform::File directory, std::string name)
      : directory_(std::move(directory)), name_(std::move(name)) {}

  [[nodiscard]] const platform::File& directory() const { return directory_; }
  /// As the user gave it, while that still leads here.
  [[nodiscard]] std::string name() const;
  /// Absolute. `part` begins with a slash.
  [[nodiscard]] std::string path(std::string_view part = "") const;

  /// These take a job's name, which its journal entry has.
  [[nodiscard]] std::string log_path(const std::string& job) const { return path("/logs/" + job + ".log"); }
  [[nodiscard]] std::string result_path(const std::string& job) const {
    return path("/results/" + job + ".json");
  }
  [[nodiscard]] std::string own_folder(const std::string& job) const { return path("/jobs/" + job); }

  /// A job has a record from before it starts until its end is in the journal.
  [[nodiscard]] std::string record_path(std::uint64_t key) const;
  [[nodiscard]] std::map<std::uint64_t, jobs::JobFile> records() const;

  /// Throws InputError if another sweep has it.
  [[nodiscard]] platform::File lock() const;
  [[nodiscard]] bool is_locked() const;

  /// Returns the name under which `load_list` finds it. Both throw.
  [[nodiscard]] std::string store_list(const JobList& list) const;
  [[nodiscard]] JobList load_list(const std::string& name) const;

 private:
  platform::File directory_;
  std::string name_;
};

Error cannot_write(const std::string& path, std::error_code error);

}  // namespace gpudibs::sweeps
