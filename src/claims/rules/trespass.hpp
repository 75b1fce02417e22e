#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "claims/rules/conduct.hpp"

// What a running job's owner must be told about who is on which GPU, and what is done about it.
namespace gpudibs::claims {

/// A compute process on a GPU. It points into the machine and the claims from which it was made.
struct Sighting {
  const Device* gpu;
  const Process* process;
  Descent descent;
  std::vector<const Record*> above;  ///< as `claims_above` gives them
};

/// The machine's compute processes that have a pid, without desktops and MPS servers.
std::vector<Sighting> sight_processes(const Machine& machine, const Records& claims,
                                      const std::function<Descent(int)>& find_descent);

/// A job whose use of GPUs is judged.
struct WatchedJob {
  Record claim;         ///< its `gpus` include those that the claim has taken in
  ProcessId root;       ///< the process from which the job's processes descend
  bool may_act = true;  ///< false for a `claim()`, which is never stopped and takes in nothing
  std::set<std::pair<std::string, int>> first_seen{};  ///< the GPU and pid of each sighting at the first look
};

enum class Response : std::uint8_t { report, take_in, stop };

/// Something to tell a job's owner.
struct Trespass {
  Response response = Response::report;
  std::string topic;  ///< the same for as long as there is nothing new to tell
  std::string text;
  const Device* gpu = nullptr;
};

/// One entry for each GPU outside the job's claim that the job is on. `take_in` means that no claim or
/// reservation is in the way. `pids_are_certain` is false if the driver's pids may be another namespace's.
std::vector<Trespass> find_escapes(const WatchedJob& job, const std::vector<Sighting>& sightings,
                                   const Records& claims, bool pids_are_certain);

/// The processes on the job's GPUs that have no claim there, except those that the grant allowed for.
std::vector<Trespass> find_outsiders(const WatchedJob& job, const std::vector<Sighting>& sightings,
                                     const Records& claims);

/// One entry for each GPU on which the job uses more memory than its share.
std::vector<Trespass> find_overruns(const WatchedJob& job, const std::vector<Sighting>& sightings);

/// The GPU as it would be without the job's processes.
Device without_job(const WatchedJob& job, const Device& gpu, const std::vector<Sighting>& sightings);

}  // namespace gpudibs::claims
