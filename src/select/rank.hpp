#pragma once

#include <string>
#include <vector>

#include "select/select.hpp"

namespace gpudibs {

using DeviceList = std::vector<const Device*>;

/// Sorts best first. An unknown reading ranks last; ties go to more free memory, then to the lower index.
void rank(DeviceList& devices, const Request& request, const SelectContext& context);

/// The figures that ranked a device: `79.2 GiB free`.
std::string ranking_figures(const Device& device, const Request& request, const SelectContext& context);

}  // namespace gpudibs
