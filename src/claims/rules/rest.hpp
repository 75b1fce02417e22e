#pragma once

#include <algorithm>

#include "gpudibs/units.hpp"

namespace gpudibs::claims {

/// How long polling leaves the driver alone, given how long its last two readings took. A single slow reading
/// proves little: the driver was starting, or this process was suspended.
constexpr Seconds rest_after(Seconds took, Seconds took_before) {
  return 10 * std::min(took, took_before);
}

}  // namespace gpudibs::claims
