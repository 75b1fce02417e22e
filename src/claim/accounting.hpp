#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "claim/record.hpp"
#include "select/select.hpp"

// What live claims mean for someone who is choosing GPUs.
namespace gpudibs::claims {

enum class Purpose : std::uint8_t { pick, auto_cuda, job, hold };

struct Asker {
  Purpose purpose = Purpose::pick;
  std::string user{};
  std::string parent{};  ///< the claim of the job that it runs in, if any
  int pid = 0;
};

/// This process.
Asker own_asker(Purpose purpose);

/// The claim that a record is nested in; empty if there is none, or it has ended.
std::string scope_of(const std::string& parent, const Records& claims);

/// A GPU process and its ancestors, from the driver's pid. Empty if they can't be seen.
using Lineage = std::function<std::vector<os::ProcessId>(int)>;

/// The real one for a live machine.
Lineage lineage_on(const Machine& machine);

/// Sets what `claims` mean for the asker. Memory that a claim has allocated is told from outsiders' by the
/// device's processes, and estimated where they can't be seen.
void account(Situation& situation, const Machine& machine, const Records& claims, const Asker& asker,
             const Lineage& lineage);

}  // namespace gpudibs::claims
