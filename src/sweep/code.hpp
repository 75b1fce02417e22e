#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/journal_entry.hpp"
#include "platform/child.hpp"
#include "platform/deadline.hpp"
#include "platform/file.hpp"

namespace gpudibs::sweeps {

/// Hashes a project's code: the source and configuration files that its git repository tracks, or that a
/// job's command names. Paths are relative to the working folder, so the project can be moved.
class CodeReader {
 public:
  /// What jobs write under `sweep_folder` is not code, and nor is `job_file`. If a `frozen` copy of the
  /// code is given, the files are read from that.
  CodeReader(const std::string& directory, const std::string& sweep_folder, const std::string& job_file,
             std::string frozen = "");

  /// The code that a job is about to run with. To bound the cost, a recent scan of the repository is reused,
  /// so a job that starts just after an edit may be recorded with the code from before it.
  Code code_of(const platform::Command& command);

  /// Compares the hash of the code that a job ran with against the project's code at the last scan.
  CodeState judge(const Code& recorded);

 private:
  struct Digest {
    std::uint64_t size = 0;
    Time modified{};
    Time read{};
    std::uint64_t hash = 0;
  };

  void look();
  [[nodiscard]] bool is_written_by_sweeps(const std::string& path) const;
  /// The hash of a file's path and content. Nothing if the file is missing, or does not count as code.
  std::optional<std::uint64_t> digest(const std::string& path);
  std::string hash_with(const std::vector<std::string>& named);

  platform::File directory_;
  std::string path_;
  std::string sweep_folder_;
  std::string job_file_;
  std::string frozen_;
  std::map<std::string, Digest> digests_;
  std::optional<std::vector<std::string>> tracked_;  // the code files in git, sorted; absent without git
  std::uint64_t tracked_hash_ = 0;
  std::string commit_;
  std::optional<platform::Instant> next_look_;
};

}  // namespace gpudibs::sweeps
