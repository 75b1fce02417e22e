#pragma once

#include "model/job.hpp"
#include "supervisor/inbox.hpp"

// Only a process's parent learns its exit status. So while a job runs, its supervisor has a parent of its
// own, the standby, which sleeps. If the supervisor is killed, the job becomes the standby's child.
namespace gpudibs::jobs {

enum class Role : std::uint8_t {
  supervisor,
  successor,  ///< the standby, after its supervisor was killed
};

/// Goes on as two processes, on a system where that helps. The standby returns only if it must take over, and
/// otherwise exits with the supervisor. It closes its copy of the job's `output`. Throws std::system_error.
Role fork_supervisor(const supervisor::Inbox& inbox, platform::File& output);

/// For a successor whose supervisor was killed just as it started the job: that process, if it did start.
ProcessId find_unrecorded_job(const Progress& progress);

}  // namespace gpudibs::jobs
