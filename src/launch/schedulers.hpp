#pragma once

#include "claim/waiter.hpp"
#include "launch/ledger.hpp"

namespace gpudibs::launch {

/// Each runs the ledger's jobs until all have ended or it is told to stop.
void run_locally(Ledger& ledger, claims::Waiter& waiter, const Options& options);
void run_on_slurm(Ledger& ledger, const std::string& gres, const Options& options);

}  // namespace gpudibs::launch
