#pragma once

#include <cstdint>
#include <string>

namespace gpudibs {

/// A random number below `limit`, from the system, so a forked child does not repeat its parent's numbers.
std::uint64_t random_below(std::uint64_t limit);

/// Ten random hex digits.
std::string random_id();

}  // namespace gpudibs
