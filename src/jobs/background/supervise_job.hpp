#pragma once

#include <functional>

#include "jobs/background/job_file.hpp"
#include "jobs/background/order.hpp"

namespace gpudibs::jobs {

/// Takes a background job from the queue to its end, and keeps its file up to date. `placed` is called,
/// perhaps more than once, as soon as a job that is submitted later can no longer get before it.
void supervise_background_job(const JobOrder& order, const JobFile& file,
                              const std::function<void()>& placed);

}  // namespace gpudibs::jobs
