#pragma once

#include <optional>
#include <vector>

#include "policy/scene.hpp"

namespace gpudibs::policy {

/// The GPU of this process's rank. Ranks that each took the best GPU would often take the same one, so this
/// goes by nothing that a rank's start changes. `claimed` are GPUs to keep to, if there are any. Absent if
/// the process is not one of several ranks, or if no GPU is open to them.
std::optional<Placement> device_of_rank(const Scene& scene, const std::vector<const Device*>& claimed);

}  // namespace gpudibs::policy
