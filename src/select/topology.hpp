#pragma once

#include <cstddef>

#include "select/rank.hpp"

namespace gpudibs {

/// 100 for each NVLink, plus from 60 on one board down to 10 across CPUs. Of XGMI links, a lower weight
/// scores more whatever the bandwidth, and a higher bandwidth whatever the PCIe path.
int link_score(const Link& link);

/// The `count` of the ranked devices that one job should take, in rank order; none if `--nvlink` can't be
/// met. A set is better if it has more GPUs that are held for the requester, or else more without warnings;
/// then, unless `--by` is given, if its pairs score more, and then if the pairs that it leaves do; then if it
/// ranks higher.
DeviceList best_connected(const DeviceList& ranked, std::size_t count, const Request& request,
                          const SelectContext& context);

}  // namespace gpudibs
