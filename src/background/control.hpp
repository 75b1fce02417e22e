#pragma once

#include <string>
#include <vector>

#include "background/handle.hpp"

// Waiting for, cancelling and moving jobs, from a process other than their supervisor.
namespace gpudibs::background {

/// Sleeps for a moment, or until the job ends.
void pause_for(const Handle& job, const Options& options);

Job wait_for_end(Handle& job, const Options& options);

/// Cancels the jobs, and returns once all have ended. If an id is unknown, throws and cancels none.
void cancel(const std::vector<std::string>& ids, const Options& options);

/// Moves a waiting job to the front of its user's queue, and waits a second at most for that to take effect.
void move_to_front(const Handle& job);

/// The jobs that `gpudibs wait` takes if given no id. Inside a job, none that may be waiting for that job.
std::vector<std::string> ids_to_wait_for();

}  // namespace gpudibs::background
