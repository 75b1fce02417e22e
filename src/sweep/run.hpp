#pragma once

#include <map>
#include <optional>
#include <string>

#include "claims/queue/waiter.hpp"
#include "supervisor/start.hpp"
#include "sweep/state.hpp"

// A sweep from its checks to its report, whether it runs in its caller or as a background job.
namespace gpudibs::sweeps {

/// The value of Slurm's --gres, by the number of GPUs that a job's line names; no number if it names none.
using Gres = std::map<std::optional<int>, std::string>;

/// How a sweep gets GPUs for its jobs: by waiting in this machine's queue, or by asking Slurm.
struct Feed {
  std::optional<claims::Waiter> waiter{};
  Gres gres{};
};

/// Throws InputError for settings that contradict each other, or a program that is missing.
void check_sweep(const Request& request, const JobList& jobs, const Sweep& settings);

/// Prepares to get GPUs for a sweep, without creating its folder. Throws if `request`, or the GPU count in a
/// job's own line, can never be met. `options` must outlive the result. A `detached` (background) sweep waits
/// for a broken driver to work again.
Feed make_feed(const Request& request, const JobList& jobs, const std::string& folder, const Sweep& settings,
               const Options& options, bool detached = false);

/// Opens the folder of a sweep that starts here and now, and freezes its code if `settings` say so.
OpenSweep open_new_sweep(const std::string& folder, const Request& request, const JobList& jobs,
                         const Sweep& settings, const Options& options);

SweepReport run_sweep(const OpenSweep& sweep, Feed feed, Sweep settings, supervisor::Main main,
                      const Options& options);

/// The two schedulers of `run_sweep`. Each runs the sweep's jobs until all have ended or it is told to stop.
void run_locally(SweepState& sweep, claims::Waiter waiter, supervisor::Main main, const Options& options);
void run_on_slurm(SweepState& sweep, const Gres& gres, const Options& options);

}  // namespace gpudibs::sweeps
