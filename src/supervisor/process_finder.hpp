#pragma once

#include <string>
#include <vector>

#include "supervisor/launcher.hpp"

namespace gpudibs::supervisor {

/// As `ps` shows it.
inline constexpr const char* supervisor_name = "gpudibs-superv";

/// What tells a job's processes from others.
struct JobMarks {
  ProcessId first{};  ///< it and its descendants are the job's

  /// This process adopts the job's orphans, so its children are the job's, other than supervisors and
  /// `log_writer`. Nothing can then escape, and the marks below are not needed.
  bool adopted = false;
  int log_writer = 0;

  std::string claim{};       ///< whatever has this GPUDIBS_CLAIM is the job's, other than a supervisor
  bool leads_group = false;  ///< so is the first one's process group
};

/// Lists a job's processes. It remembers them, so one whose parent ends later is still found.
class ProcessFinder {
 public:
  /// Parents come before their children, so that a script that is signalled does not go on to its next line.
  std::vector<JobProcess> find(const JobMarks& job);

 private:
  Ancestry known_;
};

}  // namespace gpudibs::supervisor
