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

/// The claim within which a request competes for GPUs: `parent`, the claim of the job that made the request,
/// or empty if that has ended or there is none. Two requests compete only if this is the same for both.
std::string scope_of(const std::string& parent, const Records& claims);

/// The claims that compete with a request made inside the claim `parent`, or outside any job if that is
/// empty. Claims nested in another job are left out, since that job's own claim covers them.
std::vector<const Record*> rivals_within(const std::string& parent, const Records& claims);

/// Whether the claim is held by the requesting process itself.
bool is_of_process(const Record& claim, const Requester& requester);

/// Given a pid that the driver reports, returns that process and its ancestors; empty if it can't be seen.
using FindAncestry = std::function<Ancestry(int)>;

/// Sets `Share::pids` in each claim that shares a GPU, where the claim's processes can be identified.
void trace_processes(Records& claims, const Machine& machine, const FindAncestry& find_ancestry);

/// Fills `context` with how much of each GPU the claims leave free. Memory that a claim has set aside counts
/// as taken, and is not counted again once it is allocated.
void account(SelectContext& context, const Machine& machine, const Records& claims,
             const Requester& requester, Seconds now);

}  // namespace gpudibs::claims
