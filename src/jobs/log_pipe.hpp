#pragma once

#include <optional>
#include <string>

#include "model/job.hpp"
#include "platform/child.hpp"

namespace gpudibs::jobs {

/// Carries one attempt's output to its log. A job that had the file itself would empty it by opening
/// /dev/stderr. The pipe is read by `cat`, so the job can go on writing whatever becomes of its supervisors.
class LogPipe {
 public:
  /// Notes in `progress` where this attempt begins, and later which process writes. Throws Error.
  LogPipe(const std::string& path, Progress& progress);

  /// The end for the job. The log is complete only once this and all its copies are closed.
  platform::File& input() { return pipe_.write; }
  /// Throws std::system_error.
  void start_writer();
  /// Collects the writer if it has ended, and replaces one that was killed or met a full disk.
  void tend_writer();
  /// Gives the writer so long to reach the end of the output.
  void drain(Seconds patience);
  /// The end of what this attempt wrote.
  [[nodiscard]] std::string last_output() const;
  void add_note(const std::string& note) const;

 private:
  platform::File log_;
  platform::Pipe pipe_ = platform::make_pipe();
  Progress& progress_;
};

/// The last `size` bytes of a file, from no earlier than `start`.
std::string end_of_file(const platform::File& file, std::size_t size, std::uint64_t start = 0);

}  // namespace gpudibs::jobs
