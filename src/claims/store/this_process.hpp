#pragma once

#include <string>

#include "claims/rules/accounting.hpp"
#include "claims/rules/conduct.hpp"

// The facts about this process and its machine that the rules in claims/rules/ take as arguments.
namespace gpudibs::claims {

/// This process's user as records name it: GPUDIBS_USER, or else the uid.
std::string own_user();

/// The name to show for a record's `user`, which may be a uid.
std::string user_name_of(const std::string& user);

Requester own_requester(Purpose purpose);

/// A function that finds the ancestors of this machine's GPU processes. For a saved machine it finds none.
FindAncestry ancestry_on(const Machine& machine);

/// A process's ancestors, its GPUDIBS_CLAIM and whether it is in a container. `pid` is in our PID namespace.
Descent descent_of(int pid);

}  // namespace gpudibs::claims
