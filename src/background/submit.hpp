#pragma once

#include <functional>
#include <optional>
#include <string>

#include "background/logout.hpp"
#include "gpudibs/background.hpp"
#include "jobs/job_file.hpp"
#include "sweep/state.hpp"

// Writing a job's state file, and handing the job to its supervisor: the process that queues and runs it.
namespace gpudibs::background {

using Warn = std::function<void(const std::string&)>;

/// Whether a submitted job must claim a GPU. Throws InputError if it asks for no GPU, yet has an option that
/// ends a claim early, such as --yield.
bool needs_claim(const Request& request, const Submission& job);

/// The spec for a job that is submitted here and now. Throws InputError for a dependency that does not exist.
JobSpec make_spec(const Request& request, const Submission& job, const Options& options);

/// The spec for a sweep, whose folder the caller has opened and locked.
JobSpec make_sweep_spec(const Request& request, const sweeps::OpenSweep& sweep, const Sweep& settings,
                        const Submission& job, const Options& options);

/// The settings of a sweep, back from the spec that `make_sweep_spec` made.
Sweep settings_of(const JobSpec& spec);

/// The program that a sweep's first job runs, found with `jobs::program_of`.
std::string program_of_sweep(const JobList& jobs, const std::string& directory);

/// The key of the queue that the job will wait in; nothing if only its supervisor can tell. Throws
/// NoDeviceError if the machine can never meet the request.
std::optional<std::string> queue_key_of(const JobSpec& spec, const Options& options);

/// A job whose state file is written, and whose supervisor process has not yet been started.
struct Pending {
  jobs::JobFile file;
  Order order;
  platform::File sweep_lock{};
};

/// Writes and syncs the job's state file, replacing any earlier one for `order.id`. Fills in the `options`
/// of `order`. Throws Error.
Pending write_down(const StoredJob& job, Order order, platform::File sweep_lock, const Options& options);

/// Starts the job's supervisor process, and returns once the job is queued. Passes any warning in `plan` to
/// `warn` and clears it, so that it is shown only once. Throws Error.
void hand_to_supervisor(const Pending& job, LogoutPlan& plan, const Warn& warn);

/// Submits a job under a new id, and returns that id. If this throws, there is no job.
std::string submit_new(StoredJob job, bool first, platform::File sweep_lock, const Warn& warn,
                       const Options& options);

}  // namespace gpudibs::background
