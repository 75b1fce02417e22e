#pragma once

#include "claims/queue/waiter.hpp"
#include "jobs/sweep/state.hpp"

namespace gpudibs::jobs {

/// Each runs the sweep's jobs until all have ended or it is told to stop.
void run_locally(SweepState& sweep, claims::Waiter waiter, const Options& options);
void run_on_slurm(SweepState& sweep, const std::string& gres, const Options& options);

}  // namespace gpudibs::jobs
