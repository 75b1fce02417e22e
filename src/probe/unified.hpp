#pragma once

#include <string>
#include <string_view>

#include "gpudibs/machine.hpp"

namespace gpudibs {

/// `path`, given without its leading slash, under GPUDIBS_SYSROOT.
std::string system_path(std::string_view path);

/// Whether this is the name of an NVIDIA GPU that has no memory of its own. A missing reading alone is no
/// proof: lost GPUs and MIG parents have none either.
bool has_unified_name(const Device& device);

/// This host's memory, as a unified-memory GPU has it.
Memory host_memory();

}  // namespace gpudibs
