#pragma once

#include "base/names.hpp"
#include "gpudibs/background.hpp"
#include "model/process.hpp"

namespace gpudibs {

inline constexpr Names<JobState, 6> job_state_names{
    "state", {"waiting", "running", "done", "failed", "interrupted", "cancelled"}};

constexpr bool has_ended(JobState state) {
  return state != JobState::waiting && state != JobState::running;
}

/// A background job, with what it takes to stop it.
struct StoredJob {
  Job job{};
  ProcessId supervisor{};
  ProcessId process{};
  std::string claim{};
};

}  // namespace gpudibs
