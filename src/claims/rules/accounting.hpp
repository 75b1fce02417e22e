#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "claims/record.hpp"
#include "select/select.hpp"

// What live claims mean for someone who is choosing GPUs.
namespace gpudibs::claims {

enum class Purpose : std::uint8_t { pick, auto_cuda, job, hold };

struct Requester {
  Purpose purpose = Purpose::pick;
  std::string user{};
  std::string parent{};  ///< the claim of the job that it runs in, if any
  ProcessId process{};
  Ancestry ancestry{};  ///< of that process; only one who may wait needs it
  bool yields = false;
};

/// `parent` if that claim is alive, and else empty. Waiters of the same scope compete with each other.
std::string scope_of(const std::string& parent, const Records& claims);

/// The claims that a request in this scope competes with. A job's claim covers those nested in it.
std::vector<const Record*> rivals_within(const std::string& parent, const Records& claims);

/// Whether the claim ends with the requester's own process.
bool is_of_process(const Record& claim, const Requester& requester);

/// From a pid that the driver gives. Empty if the process can't be seen.
using FindAncestry = std::function<Ancestry(int)>;

/// Sets the `pids` of each promise, where they can be told.
void trace_processes(Records& claims, const Machine& machine, const FindAncestry& find_ancestry);

/// Sets what `claims` mean for the requester. Promised memory counts until it is allocated, and only once.
void account(SelectContext& context, const Machine& machine, const Records& claims,
             const Requester& requester, Seconds now);

}  // namespace gpudibs::claims
