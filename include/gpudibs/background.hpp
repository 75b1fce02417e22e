#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/sweep.hpp"

// This user's background jobs on this host. Each has a small process of its own, which outlives the caller. A
// function that takes an id throws InputError if there is no such job.
namespace gpudibs {

struct Submission {
  std::vector<std::string> command{};
  bool first = false;                ///< go before the user's other jobs
  std::vector<std::string> after{};  ///< wait for these jobs, and be cancelled unless all succeed
  Naming naming = Naming::numbers_where_certain;
  Terms terms{};          ///< a job that gives way queues again
  bool needs_gpu = true;  ///< if false, it takes no claim, as for a command that makes its own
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
};

/// Queues a command to run in this folder and environment, and returns its id. Throws NoDeviceError if the
/// machine can never meet the request.
std::string submit(const Request& request, const Submission& job, const Options& options = {});

/// In the order of submission.
std::vector<Job> list_jobs();

/// Forgets the jobs that have ended, and deletes their logs. Returns how many there were.
std::size_t clear_jobs();

/// Takes them out of the queue, or stops them with all their descendants, and returns once they have ended.
void cancel_jobs(const std::vector<std::string>& ids, const Options& options = {});

/// Returns those jobs once they have ended. With no ids, all that there are now.
std::vector<Job> wait_for_jobs(const std::vector<std::string>& ids = {}, const Options& options = {});

/// Gives `take` a job's output so far, piece by piece; or with `follow`, until the job has ended.
void read_log(const std::string& id, const std::function<void(std::string_view)>& take, bool follow = false,
              const Options& options = {});

}  // namespace gpudibs
