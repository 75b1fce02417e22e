#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpudibs/probe.hpp"
#include "gpudibs/request.hpp"

// Talking to Slurm through its commands, with no accounting database. Empty `clusters` means the local one.
namespace gpudibs::slurm {

struct Answer {
  enum class Kind : std::uint8_t { ok, no_answer, over_limit, refused };
  Kind kind;
  std::string text;  ///< the Slurm command's output, or its error message on one line
};

/// Whether the variable SBATCH_REQUEUE allows Slurm to requeue jobs.
bool is_requeue_set();

/// The clusters that sbatch would choose among, as a value for --clusters. Empty for the local cluster.
std::string requested_clusters(const std::vector<std::string>& sbatch_args);

/// Runs one of Slurm's commands. Throws InputError if it is not installed.
Answer call(std::vector<std::string> command, const Options& options);

/// The request as a value for sbatch's --gres. Throws an InputError that names what Slurm can't express.
std::string gres_for(const Request& request, const std::string& clusters, const Options& options);

/// The most tasks that one array may have; nothing if the controller is silent.
std::optional<std::size_t> array_limit(const std::string& clusters, const Options& options);

struct TaskState {
  std::string state{};
  std::string id{};
  std::string reason{};  ///< Slurm's reason why the task is pending
};

/// The tasks of the arrays in the comma-separated `names`, by `NAME/INDEX`; nothing if Slurm does not answer.
std::optional<std::map<std::string, TaskState>> task_states(const std::string& names,
                                                            const std::string& clusters,
                                                            const Options& options);

/// Cancels all the tasks of an array. Returns false if Slurm's controller does not answer.
bool cancel_array(const std::string& name, const std::string& clusters, const Options& options);

/// Cancels one task by its Slurm id. Does nothing if Slurm's controller does not answer.
void cancel_task(const std::string& id, const std::string& clusters, const Options& options);

/// Whether a task in this Slurm state, such as `TIMEOUT`, has ended for good.
bool has_ended(const std::string& state);

}  // namespace gpudibs::slurm
