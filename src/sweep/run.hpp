#pragma once

#include <optional>
#include <string>

#include "claims/queue/waiter.hpp"
#include "supervisor/start.hpp"
#include "sweep/state.hpp"

// A sweep from its checks to its report, whether it runs in its caller or as a background job.
namespace gpudibs::sweeps {

/// How a sweep gets GPUs for its jobs: a waiter in this machine's queue, or the value of Slurm's --gres.
struct Feed {
  std::optional<claims::Waiter> waiter{};
  std::string gres{};
};

/// Throws InputError for settings that contradict each other, or a program that is missing.
void check_sweep(const Request& request, const JobList& jobs, const Sweep& settings);

/// Throws if the request can never be met. Creates no sweep folder. `options` must outlive the Feed.
/// The feed of a `detached` sweep waits for a broken driver to return.
Feed make_feed(const Request& request, const std::string& folder, const Sweep& settings,
               const Options& options, bool detached = false);

SweepReport run_sweep(const OpenSweep& sweep, Feed feed, Sweep settings, supervisor::Main main,
                      const Options& options);

/// The two schedulers of `run_sweep`. Each runs the sweep's jobs until all have ended or it is told to stop.
void run_locally(SweepState& sweep, claims::Waiter waiter, supervisor::Main main, const Options& options);
void run_on_slurm(SweepState& sweep, const std::string& gres, const Options& options);

}  // namespace gpudibs::sweeps
