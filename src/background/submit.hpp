#pragma once

#include <functional>
#include <optional>
#include <string>

#include "background/logout.hpp"
#include "gpudibs/background.hpp"
#include "jobs/job_file.hpp"
#include "sweep/state.hpp"

// Writing a job's record, and handing the job to its supervisor.
namespace gpudibs::background {

using Warn = std::function<void(const std::string&)>;

/// Whether a submitted job must claim a GPU. Throws InputError if it has terms but asks for no GPU.
bool needs_claim(const Request& request, const Submission& job);

/// The spec for a job that is submitted here and now. Throws InputError for a dependency that does not exist.
JobSpec make_spec(const Request& request, const Submission& job, const Options& options);

/// The spec for a sweep, whose folder the caller has opened and locked.
JobSpec make_sweep_spec(const Request& request, const sweeps::OpenSweep& sweep, const Sweep& settings,
                        const Submission& job, const Options& options);

/// The settings of a sweep, back from the spec that `make_sweep_spec` made.
Sweep settings_of(const JobSpec& spec);

/// The program that a sweep's first job names, as `program_of` gives it.
std::string program_of_sweep(const JobList& jobs, const std::string& directory);

/// The key of the queue that the job will wait in; nothing if only its supervisor can tell. Throws
/// NoDeviceError if the machine can never meet the request.
std::optional<std::string> queue_key_of(const JobSpec& spec, const Options& options);

/// A job whose record is written, and which has no supervisor yet.
struct Pending {
  jobs::JobFile file;
  Order order;
  platform::File sweep_lock{};
};

/// Writes and syncs the job's record, replacing any that the id had. Throws Error.
Pending write_down(const std::string& id, const StoredJob& job, const Options& options);

/// Starts the job's supervisor, and returns once the job is queued. Uses up `plan`'s warning. Throws Error.
void hand_to_supervisor(const Pending& job, LogoutPlan& plan, const Warn& warn);

/// Submits a job under a new id, and returns that id. If this throws, there is no job.
std::string submit_new(StoredJob job, bool first, platform::File sweep_lock, const Warn& warn,
                       const Options& options);

}  // namespace gpudibs::background
