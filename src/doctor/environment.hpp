#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpudibs/doctor.hpp"

// The container or scheduler's job that this process is in.
namespace gpudibs {

bool in_container();

struct SchedulerJob {
  std::string scheduler;
  std::string id;
  std::string how_to_ask;  ///< advice on how to request a GPU from this scheduler
};

std::optional<SchedulerJob> scheduler_job();

/// Warnings that claims may not protect a job here, as in a container with a claims folder of its own.
std::vector<Finding> claim_caveats(const Machine& machine);

}  // namespace gpudibs
