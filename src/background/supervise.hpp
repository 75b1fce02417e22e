#pragma once

#include <string>
#include <vector>

namespace gpudibs::background {

/// The main function of `gpudibs supervise PROTOCOL FILES`. Throws InputError if gpudibs did not start it.
void supervise(const std::vector<std::string>& arguments);

}  // namespace gpudibs::background
