#pragma once

#include "jobs/job_file.hpp"
#include "sweep/run.hpp"

// A sweep is itself a job, with an id and a record.
namespace gpudibs::background {

/// Runs it, and keeps `progress` and its record up to date. It also stops if the record is cancelled. What it
/// says goes to its log too. The outcome is set, but not yet saved, when this returns.
SweepReport run_as_job(const sweeps::OpenSweep& sweep, sweeps::Feed feed, Sweep settings,
                       const jobs::JobFile& file, Progress& progress, Options options);

/// Runs it in this process. While it does, it is listed among the user's jobs, if they can have any.
SweepReport run_in_foreground(sweeps::OpenSweep sweep, const Request& request, sweeps::Feed feed,
                              const Sweep& settings, const Options& options);

}  // namespace gpudibs::background
