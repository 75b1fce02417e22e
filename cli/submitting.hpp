#pragma once

#include <functional>

#include "command.hpp"
#include "gpudibs/background.hpp"

// What `submit` and `sweep --detach` share.
namespace gpudibs::cli {

/// A Submission with the values of --after, --after-any and --retries, and an `on_warning` that prints.
Submission submission_of(const Invocation& invocation);

/// Calls `queue`, which submits jobs and prints their ids. Ctrl-C takes effect either before a job is queued
/// or after its id is printed, so no job is left whose id the user never saw.
void queue_whole(const Invocation& invocation, const std::function<void(const Options&)>& queue);

}  // namespace gpudibs::cli
