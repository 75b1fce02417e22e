#pragma once

#include <string>
#include <vector>

#include "select/select.hpp"

namespace gpudibs {

using DeviceList = std::vector<const Device*>;

/// Sorts devices best first. An unknown reading ranks last. Ties go to more free memory, then a lower index.
void rank(DeviceList& devices, const Request& request, const SelectContext& context);

/// The readings by which a device was ranked, in words, such as `79.2 GiB free`.
std::string ranking_figures(const Device& device, const Request& request, const SelectContext& context);

}  // namespace gpudibs
