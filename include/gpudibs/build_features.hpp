#pragma once

// GPUDIBS_EMBED_FEATURES, which build_features.h describes, and the C++ name for reading its record.

#include "gpudibs/build_features.h"

#ifdef __cplusplus
namespace gpudibs {

/// Whether the calling library was compiled with this feature. The name can be in any letter case.
GPUDIBS_DETAIL_HIDDEN inline bool built_with(const char* name) {
  return gpudibs_built_with(name);
}

}  // namespace gpudibs
#endif
