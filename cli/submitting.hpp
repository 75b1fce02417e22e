#pragma once

#include <functional>

#include "command.hpp"
#include "gpudibs/background.hpp"

// What `submit` and `sweep --detach` share.
namespace gpudibs::cli {

/// With the dependencies, the retries and a place for warnings.
Submission submission_of(const Invocation& invocation);

/// Calls `queue`, which prints the ids. Ctrl-C either keeps a job from being queued, or waits until then.
void queue_whole(const Invocation& invocation, const std::function<void(const Options&)>& queue);

}  // namespace gpudibs::cli
