#pragma once

#include <string>
#include <vector>

#include "claim/posting.hpp"
#include "gpudibs/decision.hpp"
#include "launch/journal.hpp"

namespace gpudibs::launch {

struct Charge {
  std::vector<std::string> command;
  Environment variables;
  Entry entry;  ///< its start
  os::Fd log;   ///< locked
  claims::Posting claim;
};

/// A forked process that runs one job, keeps its claim, and records its end. It goes on if the sweep is
/// killed.
class Shepherd {
 public:
  Shepherd(Charge charge, const Journal& journal);

  [[nodiscard]] int pid() const { return pid_; }

  /// Becomes ready when it has ended.
  [[nodiscard]] int descriptor() const { return channel_.get(); }

  /// Sends the job's process group this signal, then SIGTERM, and then SIGKILL, five seconds apart.
  void stop(int signal) const;

  void report_memory(Bytes used);

  /// Once it has ended: the errno with which it failed to record the end, or 0.
  [[nodiscard]] int reap() const;

 private:
  int pid_ = 0;
  os::Fd channel_;
  Bytes peak_ = 0;
};

}  // namespace gpudibs::launch
