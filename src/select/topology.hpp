#pragma once

#include <cstddef>

#include "select/rank.hpp"

namespace gpudibs {

/// Scores a link between two GPUs: 100 for each NVLink, plus from 60 for one board down to 10 across CPUs.
/// Among AMD's XGMI links, a lower weight counts most, then a higher bandwidth, then the PCIe path.
int link_score(const Link& link);

/// The best `count` devices for one job, in rank order; none if --nvlink can't be met. Sets are compared by
/// how many of their GPUs the requester already holds, then by how many have no warning, then (unless --by is
/// given) the links within the set and among the GPUs that it leaves, and last by rank.
DeviceList best_connected(const DeviceList& ranked, std::size_t count, const Request& request,
                          const SelectContext& context);

}  // namespace gpudibs
