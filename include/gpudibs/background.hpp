#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/sweep.hpp"

// The current user's background jobs on this host. Each job has a small supervisor process, which outlives
// the caller. An id is `7`, or `7.3` for the third job of sweep 7. A list of ids can also have ranges, such
// as `7-9` and `7.3-5`. A function that takes an id throws InputError if there is no such job.
namespace gpudibs {

struct Submission {
  std::vector<std::string> command{};
  bool first = false;                ///< queue ahead of the user's other waiting jobs
  std::vector<std::string> after{};  ///< ids of jobs that must succeed, or this one is cancelled
  Naming naming = Naming::numbers_where_certain;
  /// The conditions that end the job's claim early. A job that gives up its GPUs (`yield`) is queued again.
  Terms terms{};
  bool needs_gpu = true;  ///< if false, the job runs without a claim on any GPU

  std::vector<std::string> after_any{};  ///< ids of jobs that must end first, in any way
  int retries = 0;

  /// Called with each warning about the job, such as that the system will end it at logout.
  std::function<void(const std::string&)> on_warning{};

  bool freeze = false;   ///< run a copy of the project's code as it is now, as `--freeze` does
  std::string notify{};  ///< a shell command to run when the job ends, as `--notify` does
};

struct Job {
  std::string id{};
  JobState state = JobState::waiting;
  std::vector<std::string> command{};
  std::string directory{};
  std::string wants{};  ///< the job's request in words, such as `2 GPUs`
  std::string gpus{};
  Time submitted{};
  std::optional<Time> started{};
  std::optional<Time> ended{};
  std::optional<int> exit_status{};
  std::optional<Bytes> peak_memory{};  ///< the most memory that the job was seen to use on one GPU
  std::string note{};                  ///< why the job waits, or why it ended as it did
  std::string log{};                   ///< the path of the file that has the job's output

  std::string label{};
  std::optional<std::size_t> place{};  ///< the job's position in the queue for GPUs, from 1
  std::optional<Cause> cause{};        ///< why the job failed, if there is evidence
  /// The folder that gpudibs makes for the job's or sweep's output files. It is removed if left empty.
  std::string dir{};
  std::vector<ResultValue> results{};       ///< the values that the job wrote to $GPUDIBS_RESULT
  std::optional<SweepProgress> progress{};  ///< present only if the job is a whole sweep
  std::optional<Time> starts_by{};          ///< for a waiting job, as in WaiterStatus
};

/// Queues a command to run in the caller's folder and environment, and returns the job's id. Throws
/// NoDeviceError if the machine can never meet the request.
std::string submit(const Request& request, const Submission& job, const Options& options = {});

/// Queues a whole sweep as a background job, and returns its id. Only `after`, `after_any` and `on_warning`
/// are taken from `job`, and the callbacks in `settings` are never called.
std::string submit(const Request& request, const JobList& jobs, const Sweep& settings,
                   const Submission& job = {}, const Options& options = {});

struct Resubmission {
  /// The jobs to queue again. If empty: every interrupted job, and the jobs that were cancelled because they
  /// depended on one.
  std::vector<std::string> ids{};
  /// Puts the jobs ahead of the user's other waiting jobs. Jobs in `ids` that still wait move ahead too.
  bool first = false;
  std::function<void(const std::string&)> on_warning{};
};

/// Queues ended jobs again, in their original order and with the caller's environment, and returns their ids.
/// A job that had succeeded gets a new id; the others keep their id, log and folder. Throws InputError, and
/// queues nothing, if a job's command would now start a different program.
std::vector<std::string> submit_again(const Resubmission& wanted = {}, const Options& options = {});

/// The current user's jobs on this host, oldest first.
std::vector<Job> list_jobs();

/// Removes the ended jobs from the user's list, and returns how many there were. Their logs are deleted, but
/// not their output folders.
std::size_t clear_jobs();

/// Takes waiting jobs out of the queue, and stops running ones. Returns once all their processes have ended.
void cancel_jobs(const std::vector<std::string>& ids, const Options& options = {});

/// Waits for jobs to end, and returns their final state. With no ids it waits for all the user's current
/// jobs, except, when called from inside a job, any that might be waiting for the caller.
std::vector<Job> wait_for_jobs(const std::vector<std::string>& ids = {}, const Options& options = {});

/// Passes a job's output so far to `take`, in pieces. With `follow` it continues until the job has ended. An
/// empty id means the latest job.
void read_log(const std::string& id, const std::function<void(std::string_view)>& take, bool follow = false,
              const Options& options = {});

/// The body of `gpudibs supervise`, the process that the library starts to watch a job or keep a claim.
/// Throws InputError unless the library started this process with these arguments.
void run_supervisor(const std::vector<std::string>& arguments);

}  // namespace gpudibs
