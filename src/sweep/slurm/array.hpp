#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sweep/state.hpp"

// The files through which a sweep and its Slurm tasks talk. A task is `ARRAY/INDEX`. It needs only sh on the
// node, and writes only its own files, since appends to one journal from many nodes are not safe on NFS.
namespace gpudibs::slurm {

/// Writes the sbatch script for an array with these jobs as its tasks, and returns the script's path.
std::string write_script(const sweeps::SweepState& sweep, const std::string& array,
                         const std::vector<JournalEntry>& tasks);

/// Stores which clusters an array was sent to, as a value for --clusters, so that a later run can find it.
void note_clusters(const sweeps::SweepState& sweep, const std::string& array, const std::string& clusters);

/// The clusters that `note_clusters` stored for an array. Empty for the local cluster.
std::string clusters_of(const sweeps::SweepState& sweep, const std::string& array);

struct TaskFiles {
  std::optional<Time> started{};
  std::string gpus{};  ///< the task's GPUs, as `node:0,node:1`
  std::optional<Time> ended{};
  std::optional<int> status{};
  std::uint64_t log_start = 0;  ///< the offset in the job's log at which this task's output begins
  bool left_work = false;       ///< the job left processes working, whose exit status is not known
};

TaskFiles read_task(const sweeps::SweepState& sweep, const std::string& task);

/// Keeps a task from starting, even if Slurm has a duplicate that we don't know of. False if it has started.
bool forbid_task(const sweeps::SweepState& sweep, const std::string& task);

}  // namespace gpudibs::slurm
