#pragma once

#include <functional>
#include <optional>
#include <string>

#include "claims/record.hpp"

namespace gpudibs::claims {

inline constexpr int torchrun_port = 29500;

/// The torchrun port for a new job; nothing means torchrun's default. `scope` is the id of the enclosing
/// job's claim, if any. That job's port, or else the default, is used if it is free and no other claim names
/// it, since that claim's job may yet bind it. Otherwise the port is random.
std::optional<int> choose_port(const std::string& scope, const Records& claims,
                               const std::function<bool(int)>& is_free);

}  // namespace gpudibs::claims
