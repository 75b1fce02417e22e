#pragma once

#include <cstddef>

#include "select/rank.hpp"

namespace gpudibs {

/// The best `count` devices for one job, in rank order; none if --nvlink can't be met. Sets are compared by
/// how many of their GPUs the requester already holds, then by how many have no warning, then (unless --by is
/// given) the links within the set and among the GPUs that it leaves, and last by rank.
DeviceList best_connected(const DeviceList& ranked, std::size_t count, const Request& request,
                          const SelectContext& context);

}  // namespace gpudibs
