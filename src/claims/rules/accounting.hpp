#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "claims/record.hpp"
#include "select/select.hpp"

// What live claims mean for someone who is choosing GPUs.
namespace gpudibs::claims {

enum class Purpose : std::uint8_t { pick, auto_cuda, job, hold };

struct Requester {
  Purpose purpose = Purpose::pick;
  std::string user{};
  std::string parent{};  ///< the claim of the job that it runs in, if any
  int pid = 0;
};

/// This process.
Requester own_requester(Purpose purpose);

/// The claim that a record is nested in; empty if there is none, or it has ended.
std::string scope_of(const std::string& parent, const Records& claims);

/// A GPU process and its ancestors, from the driver's pid. Empty if they can't be seen.
using Lineage = std::function<std::vector<platform::ProcessId>(int)>;

/// The real one for a live machine.
Lineage lineage_on(const Machine& machine);

/// Sets what `claims` mean for the requester. Memory that a claim has allocated is told from outsiders' by
/// the device's processes, and estimated where they can't be seen.
void account(SelectContext& context, const Machine& machine, const Records& claims,
             const Requester& requester, const Lineage& lineage);

}  // namespace gpudibs::claims
