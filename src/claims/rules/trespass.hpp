#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "claims/rules/conduct.hpp"

// Finds a running job's use of GPUs or memory beyond its claim, and other processes on its GPUs. Decides what
// to tell the job's owner, and whether to extend the claim or stop the job.
namespace gpudibs::claims {

/// A compute process on a GPU. It points into the machine and the claims from which it was made.
struct Sighting {
  const Device* gpu;
  const Process* process;
  Descent descent;
  std::vector<const Record*> above;  ///< the claims that the process runs under, from `claims_above`
};

/// The machine's compute processes that have a pid, without desktops and MPS servers.
std::vector<Sighting> sight_processes(const Machine& machine, const Records& claims,
                                      const std::function<Descent(int)>& find_descent);

/// A running job whose use of GPUs is checked against its claim.
struct WatchedJob {
  Record claim;         ///< includes any GPUs that were added because the job was found using them
  ProcessId root;       ///< the process from which the job's processes descend
  bool may_act = true;  ///< whether the job may be stopped or its claim extended; false for `claim()`
  /// The processes that were already on GPUs when the job was first checked, as GPU key and pid.
  std::set<std::pair<std::string, int>> first_seen{};
};

enum class Response : std::uint8_t { report, take_in, stop };

/// A use of a GPU that does not match a job's claim, to be reported to the job's owner.
struct Trespass {
  Response response = Response::report;
  std::string topic;  ///< identifies the finding, so that the same one is not reported twice
  std::string text;
  const Device* gpu = nullptr;
};

/// One entry for each GPU that the job uses outside its claim. The response `take_in` (add the GPU to the
/// claim) is given only if no other claim or reservation is in the way. `pids_are_certain` is false if the
/// driver's pids may be another namespace's, and then the job is never stopped.
std::vector<Trespass> find_escapes(const WatchedJob& job, const std::vector<Sighting>& sightings,
                                   const Records& claims, bool pids_are_certain);

/// Other processes on the job's GPUs that have no claim there. A process that was there from the start is
/// left out, unless its memory has grown well beyond what unclaimed work used when the claim was granted.
std::vector<Trespass> find_outsiders(const WatchedJob& job, const std::vector<Sighting>& sightings,
                                     const Records& claims);

/// One entry for each GPU on which the job uses more memory than its share.
std::vector<Trespass> find_overruns(const WatchedJob& job, const std::vector<Sighting>& sightings);

/// The GPU as it would be without the job's processes.
Device without_job(const WatchedJob& job, const Device& gpu, const std::vector<Sighting>& sightings);

}  // namespace gpudibs::claims
