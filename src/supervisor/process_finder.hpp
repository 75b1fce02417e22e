#pragma once

#include <optional>
#include <string>
#include <vector>

#include "supervisor/launcher.hpp"

namespace gpudibs::supervisor {

/// The process name of every supervisor, as `ps` shows it.
inline constexpr const char* supervisor_name = "gpudibs-superv";

/// What tells a job's processes from others.
struct JobMarks {
  ProcessId first{};  ///< the process that was started for the job; its descendants are the job's too

  /// Whether this process adopts the job's orphans. If so, its children other than supervisors and
  /// `log_writer` are exactly the job's processes, and `claim` and `leads_group` are not needed.
  bool adopted = false;
  int log_writer = 0;

  std::string claim{};       ///< a process with this GPUDIBS_CLAIM is the job's, unless it is a supervisor
  bool leads_group = false;  ///< whether the whole process group of `first` belongs to the job

  /// Every process in this POSIX session, other than `log_writer`, is the job's.
  std::optional<int> session{};
};

/// Lists a job's processes. It remembers them, so one whose parent ends later is still found.
class ProcessFinder {
 public:
  /// The job's processes, parents first, so that a script that is signalled does not go on to its next line.
  std::vector<JobProcess> find(const JobMarks& job);

 private:
  Ancestry known_;
};

}  // namespace gpudibs::supervisor
