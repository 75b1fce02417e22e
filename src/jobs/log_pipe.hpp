#pragma once

#include <string>

#include "model/job.hpp"
#include "platform/child.hpp"

namespace gpudibs::jobs {

/// A pipe from one attempt of a job to its log file. If the job wrote to the file directly, reopening
/// /dev/stderr would truncate it. `cat` reads the pipe, so the job can write even if its supervisors die.
class LogPipe {
 public:
  /// Opens the log. `progress` gets this attempt's offset in it, and later the writer's pid. Throws Error.
  LogPipe(const std::string& path, Progress& progress);

  /// The pipe's write end, for the job. The log is complete only once every copy of this is closed.
  platform::File& input() { return pipe_.write; }
  /// Starts the `cat` that copies the pipe to the log. Throws std::system_error.
  void start_writer();
  /// Reaps the log's writer if it has ended, and replaces one that was killed or met a full disk.
  void tend_writer();
  /// Waits at most `patience` for the log's writer to reach the end of the output.
  void drain(Seconds patience);
  /// The last 64 KiB of what this attempt wrote to the log.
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
