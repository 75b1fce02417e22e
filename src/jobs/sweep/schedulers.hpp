#pragma once

#include "claims/queue/waiter.hpp"
#include "jobs/sweep/state.hpp"

namespace gpudibs::jobs {

/// For a request, in the queue of that key.
using MakeWaiter = std::function<claims::Waiter(const Request&, const std::string&)>;

/// Each runs the sweep's jobs until all have ended or it is told to stop. `waiter` is for `request`, and
/// `make_waiter` gives those for the changes that a local sweep makes to it.
void run_locally(SweepState& sweep, const Request& request, claims::Waiter waiter,
                 const MakeWaiter& make_waiter, const Options& options);
void run_on_slurm(SweepState& sweep, const std::string& gres, const Options& options);

}  // namespace gpudibs::jobs
