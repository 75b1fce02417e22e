#pragma once

#include <functional>
#include <string>
#include <vector>

#include "background/logout.hpp"
#include "gpudibs/background.hpp"
#include "jobs/job_file.hpp"
#include "sweep/state.hpp"

// Writing a job down, and handing it to its supervisor.
namespace gpudibs::background {

using Warn = std::function<void(const std::string&)>;

/// What all jobs have. Throws InputError for a dependency that does not exist.
JobSpec make_spec(const Request& request, const Submission& job, const Options& options);

/// The same for a sweep, whose folder is ours.
JobSpec make_sweep_spec(const Request& request, const sweeps::OpenSweep& sweep, const Sweep& settings,
                        const Submission& job, const Options& options);

/// The settings that such a spec holds.
Sweep settings_of(const JobSpec& spec);

/// The program that a sweep's first job names, as `program_of` gives it.
std::string program_of_sweep(const JobList& jobs, const std::string& directory);

/// Throws NoDeviceError if the machine can never meet the request. Nothing if only the supervisor can tell.
std::optional<std::string> queue_key_of(const JobSpec& spec, const Options& options);

/// A job that is written down, and has no supervisor yet.
struct Pending {
  jobs::JobFile file;
  Order order;
  platform::File sweep_lock{};
};

/// Writes the record so that it survives a power cut, in place of any that the id had. Throws Error.
Pending write_down(const std::string& id, const StoredJob& job, const Options& options);

/// Returns once the job has its place in the queue. Throws Error.
void hand_to_supervisor(const Pending& job, LogoutPlan& plan, const Warn& warn);

/// Both of those, with a new id, which it returns. If it throws, there is no job.
std::string submit_new(StoredJob job, bool first, platform::File sweep_lock, const Warn& warn,
                       const Options& options);

}  // namespace gpudibs::background
