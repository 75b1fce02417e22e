#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpudibs/probe.hpp"
#include "gpudibs/request.hpp"

// Slurm, through its own commands. No accounting database is needed.
namespace gpudibs::slurm {

struct Answer {
  enum class Kind : std::uint8_t { ok, no_answer, over_limit, refused };
  Kind kind;
  std::string text;  ///< its output, or its complaint on one line
};

/// Whether SBATCH_REQUEUE says yes.
bool is_requeue_set();

/// The clusters that sbatch would choose among, as a value for --clusters. Here and below, empty is the local
/// one.
std::string requested_clusters(const std::vector<std::string>& sbatch_args);

/// Throws InputError if the command is not installed.
Answer call(std::vector<std::string> command, const Options& options);

/// The value for --gres. Throws an InputError that names what Slurm can't express.
std::string gres_for(const Request& request, const std::string& clusters, const Options& options);

/// The most tasks that one array may have; nothing if the controller is silent.
std::optional<std::size_t> array_limit(const std::string& clusters, const Options& options);

struct TaskState {
  std::string state{};
  std::string id{};
  std::string reason{};  ///< why it is pending
};

/// The states of the tasks of the arrays with these names, by `NAME/INDEX`; nothing if the controller is
/// silent.
std::optional<std::map<std::string, TaskState>> task_states(const std::string& names,
                                                            const std::string& clusters,
                                                            const Options& options);

/// Returns false if the controller is silent.
bool cancel_array(const std::string& name, const std::string& clusters, const Options& options);

/// If the controller is silent, it does nothing.
void cancel_task(const std::string& id, const std::string& clusters, const Options& options);

/// Whether a task in this state has left the node for good.
bool has_ended(const std::string& state);

}  // namespace gpudibs::slurm
