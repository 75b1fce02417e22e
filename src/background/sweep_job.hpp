#pragma once

#include "jobs/job_file.hpp"
#include "sweep/run.hpp"

// A sweep is itself a job, with an id and a state file.
namespace gpudibs::background {

/// Runs a sweep as a job: keeps `progress` and the job's state `file` up to date, logs the sweep's messages,
/// and stops if `file` is marked as cancelled. On return `progress.outcome` is set, but not yet saved.
SweepReport run_as_job(const sweeps::OpenSweep& sweep, sweeps::Feed feed, Sweep settings,
                       const jobs::JobFile& file, Progress& progress, Options options);

/// Runs a sweep in this process. Meanwhile it is listed among the user's jobs, if the state folder is usable.
SweepReport run_in_foreground(sweeps::OpenSweep sweep, const Request& request, sweeps::Feed feed,
                              const Sweep& settings, const Options& options);

}  // namespace gpudibs::background
