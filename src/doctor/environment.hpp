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
  std::string how_to_ask;  ///< for a GPU
};

std::optional<SchedulerJob> scheduler_job();

/// The ways in which claims protect less here than they seem to.
std::vector<Finding> claim_caveats(const Machine& machine);

}  // namespace gpudibs
