#pragma once

#include <string>

#include "claims/queue/waiter.hpp"
#include "supervisor/start.hpp"
#include "sweep/state.hpp"

namespace gpudibs::sweeps {

/// Each runs the sweep's jobs until all have ended or it is told to stop.
void run_locally(SweepState& sweep, claims::Waiter waiter, supervisor::Main main, const Options& options);
void run_on_slurm(SweepState& sweep, const std::string& gres, const Options& options);

}  // namespace gpudibs::sweeps
