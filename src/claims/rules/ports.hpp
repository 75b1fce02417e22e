#pragma once

#include <functional>
#include <optional>
#include <string>

#include "claims/record.hpp"

namespace gpudibs::claims {

inline constexpr int torchrun_port = 29500;

/// The `port` of a new job in this scope: torchrun's own, or the enclosing job's, unless another job has that
/// or it is in use. A job binds its port long after it starts, so the records count as well as `is_free`.
std::optional<int> choose_port(const std::string& scope, const Records& claims,
                               const std::function<bool(int)>& is_free);

}  // namespace gpudibs::claims
