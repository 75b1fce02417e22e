#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/sweep.hpp"

// This user's jobs on this host. Each has a small process of its own, which outlives the caller. An id is
// `7`, or `7.3` for the third job of sweep 7. A list of ids can also have ranges, such as `7-9` and `7.3-5`.
// A function that takes an id throws InputError if there is no such job.
namespace gpudibs {

struct Submission {
  std::vector<std::string> command{};
  bool first = false;                ///< go before the user's other jobs
  std::vector<std::string> after{};  ///< wait for these jobs, and be cancelled unless all succeed
  Naming naming = Naming::numbers_where_certain;
  Terms terms{};          ///< a job that gives way queues again
  bool needs_gpu = true;  ///< if false, it takes no claim, as for a command that makes its own

  std::vector<std::string> after_any{};  ///< wait for these jobs, however they end
  int retries = 0;

  /// Told what will harm the job and can be mended, such as a system that ends it at logout.
  std::function<void(const std::string&)> on_warning{};
};

struct Job {
  std::string id{};
  JobState state = JobState::waiting;
  std::vector<std::string> command{};
  std::string directory{};
  std::string wants{};  ///< its request, in words
  std::string gpus{};
  Time submitted{};
  std::optional<Time> started{};
  std::optional<Time> ended{};
  std::optional<int> exit_status{};
  std::optional<Bytes> peak_memory{};  ///< on one GPU, as sampled
  std::string note{};                  ///< why it waits, or why it ended as it did
  std::string log{};                   ///< the path of its output

  std::string label{};
  std::optional<std::size_t> place{};       ///< in the queue for GPUs, from 1
  std::optional<Cause> cause{};             ///< for a failure that left evidence
  std::string dir{};                        ///< its own folder, or a sweep's. One that stays empty is removed
  std::vector<ResultValue> results{};       ///< what it wrote to $GPUDIBS_RESULT
  std::optional<SweepProgress> progress{};  ///< for a sweep
};

/// Queues a command to run in this folder and environment, and returns its id. Throws NoDeviceError if the
/// machine can never meet the request.
std::string submit(const Request& request, const Submission& job, const Options& options = {});

/// Checks a sweep, writes its list down, and queues it as a background job. Of `job` it takes only `after`,
/// `after_any` and `on_warning`, and it calls none of the settings' functions. Returns its id.
std::string submit(const Request& request, const JobList& jobs, const Sweep& settings,
                   const Submission& job = {}, const Options& options = {});

struct Resubmission {
  std::vector<std::string>
      ids{};           ///< with none, the jobs that were interrupted and those that waited for them
  bool first = false;  ///< also moves jobs that are waiting to the front
  std::function<void(const std::string&)> on_warning{};
};

/// Queues ended jobs again, in their order, with this process's environment. Returns their ids. A job that
/// was done gets a new one, and the others keep theirs, with their log and their folder. Throws InputError,
/// and queues none, if a command would now be another program.
std::vector<std::string> submit_again(const Resubmission& wanted = {}, const Options& options = {});

/// In the order of submission.
std::vector<Job> list_jobs();

/// Forgets the jobs that have ended, and deletes their logs, but not their folders. Returns how many there
/// were.
std::size_t clear_jobs();

/// Takes them out of the queue, or stops them with all their descendants, and returns once they have ended.
void cancel_jobs(const std::vector<std::string>& ids, const Options& options = {});

/// Returns those jobs once they have ended. With no ids, all that there are now. Inside a job, that leaves
/// out the jobs that might be waiting for it.
std::vector<Job> wait_for_jobs(const std::vector<std::string>& ids = {}, const Options& options = {});

/// Gives `take` a job's output so far, piece by piece; or with `follow`, until the job has ended. An empty id
/// means the latest job.
void read_log(const std::string& id, const std::function<void(std::string_view)>& take, bool follow = false,
              const Options& options = {});

}  // namespace gpudibs
