#pragma once

#include <string>

#include "claims/rules/accounting.hpp"

// What the pure rules need to be told about this process and its machine.
namespace gpudibs::claims {

/// As records name the user: GPUDIBS_USER, or the uid.
std::string own_user();

/// A record's user as people know them.
std::string user_name_of(const std::string& user);

Requester own_requester(Purpose purpose);

/// For a saved machine it finds nothing.
FindAncestry ancestry_on(const Machine& machine);

}  // namespace gpudibs::claims
