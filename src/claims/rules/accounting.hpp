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
  std::string parent{};  ///< the id of the enclosing job's claim, if the requester runs in a job
  ProcessId process{};
  Ancestry ancestry{};  ///< the requesting process and its ancestors; needed only for waiting
  bool yields = false;
};

/// A request's scope: the id of its enclosing job's claim, or empty if that has ended or there is none. Only
/// requests of the same scope compete with each other.
std::string scope_of(const std::string& parent, const Records& claims);

/// The claims that compete with a request made inside the claim `parent`, or outside any job if that is
/// empty. Claims nested in another job are left out, since that job's own claim covers them.
std::vector<const Record*> rivals_within(const std::string& parent, const Records& claims);

/// Whether the claim is held by the requesting process itself.
bool is_of_process(const Record& claim, const Requester& requester);

/// Gives a GPU process and its ancestors from the driver's pid; nothing if the process can't be seen.
using FindAncestry = std::function<Ancestry(int)>;

/// Sets `Share::pids` in each claim that shares a GPU, where the claim's processes can be identified.
void trace_processes(Records& claims, const Machine& machine, const FindAncestry& find_ancestry);

/// Fills `context` with what the claims leave of each GPU. Promised memory counts once, allocated or not.
void account(SelectContext& context, const Machine& machine, const Records& claims,
             const Requester& requester, Seconds now);

}  // namespace gpudibs::claims
