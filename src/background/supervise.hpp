#pragma once

#include <string>
#include <vector>

namespace gpudibs::background {

/// The body of `gpudibs supervise PROTOCOL FILES`, as supervisor/start.hpp describes it. Throws InputError if
/// it was not started in that way.
void supervise(const std::vector<std::string>& arguments);

}  // namespace gpudibs::background
