#pragma once

#include "gpudibs/build.hpp"

namespace gpudibs::toolchain {

/// Fills in a toolkit's `libraries` and `run_paths`, and adds the folders of the HPC SDK's `math_libs`.
void add_libraries(Toolkit& toolkit);

/// A folder with a link `libNAME.so` for each library that has only a versioned name, as in pip's toolkit.
/// Nothing if there is no such library. Throws Error.
std::optional<std::string> folder_of_links(const Toolkit& toolkit);

}  // namespace gpudibs::toolchain
