#pragma once

#include <functional>
#include <optional>
#include <string>

#include "claims/record.hpp"

namespace gpudibs::claims {

inline constexpr int torchrun_port = 29500;

/// The torchrun port for a new job inside the claim `scope`; nothing means torchrun's default. The default,
/// or the enclosing job's port, is kept if it is free and in no other claim, whose job may yet bind it.
std::optional<int> choose_port(const std::string& scope, const Records& claims,
                               const std::function<bool(int)>& is_free);

}  // namespace gpudibs::claims
