#pragma once

#include <string>
#include <vector>

#include "background/handle.hpp"

// Acting on jobs from outside.
namespace gpudibs::background {

/// Sleeps for a moment, or until the job ends.
void pause_for(const Handle& job, const Options& options);

Job wait_for_end(Handle& job, const Options& options);

/// Returns once they have all ended.
void cancel(const std::vector<std::string>& ids, const Options& options);

/// For a job that waits. Returns once it has moved, if it is in the queue for GPUs.
void move_to_front(const Handle& job);

/// What `wait` waits for if it is given no id.
std::vector<std::string> ids_to_wait_for();

}  // namespace gpudibs::background
