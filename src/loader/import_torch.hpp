#pragma once

#include "loader/link_map.hpp"
#include "packages/torch.hpp"

namespace gpudibs::loader {

/// Loads what `import torch` does, in its order.
Failures import_torch(LinkMap& process, const packages::Torch& torch,
                      const packages::PythonEnvironment& environment);

/// Whether a library of this name comes with torch.
inline bool is_torch_library(std::string_view name) {
  return name.starts_with("libc10") || name.starts_with("libtorch.") || name.starts_with("libtorch_");
}

}  // namespace gpudibs::loader
