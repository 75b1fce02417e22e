#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "background/handle.hpp"

// Waiting for, cancelling and moving jobs, from a process other than their supervisor.
namespace gpudibs::background {

/// Sleeps for a moment, or until the job ends.
void pause_for(const Handle& job, const Options& options);

Job wait_for_end(Handle& job, const Options& options);

/// Cancels the jobs, and returns once all have ended. If an id is unknown, throws and cancels none.
void cancel(const std::vector<std::string>& ids, const Options& options);

/// Forgets the jobs that have ended, and returns how many there were.
std::size_t clear_ended_jobs();

/// Moves a waiting job ahead of its user's other waiting jobs, and waits up to a second for the move.
void move_to_front(const Handle& job);

/// The jobs that `gpudibs wait` waits for if given no id. If the caller itself runs in a job, the jobs that
/// may be waiting for the caller's job are left out, to avoid a deadlock.
std::vector<std::string> ids_to_wait_for();

/// Throws InputError if one of the ids names the job or sweep in which the caller runs.
void refuse_own_job(const std::vector<std::string>& ids);

/// Passes a job's log to `take`, in pieces. With `follow` it continues until the job has ended.
void copy_log(Handle handle, const std::function<void(std::string_view)>& take, bool follow,
              const Options& options);

}  // namespace gpudibs::background
