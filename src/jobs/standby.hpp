#pragma once

#include "model/job.hpp"
#include "supervisor/inbox.hpp"

// Only a process's parent learns its exit status. So while a job runs, its supervisor has a parent of its
// own, the standby, which sleeps. If the supervisor is killed, the job becomes the standby's child.
namespace gpudibs::jobs {

enum class Role : std::uint8_t {
  supervisor,
  successor,  ///< the supervisor's parent, which takes over the job because the supervisor was killed
};

/// Forks, if the system lets a process adopt orphans. The child returns as the supervisor. The parent closes
/// its copy of `output`, and returns only if the child is killed, to take over. Throws std::system_error.
Role fork_supervisor(const supervisor::Inbox& inbox, platform::File& output);

/// The job's process, if a supervisor started it and was killed before recording its pid. Otherwise pid 0.
ProcessId find_unrecorded_job(const Progress& progress);

}  // namespace gpudibs::jobs
