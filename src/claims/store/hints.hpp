#pragma once

#include "claims/store/folder_store.hpp"
#include "select/select.hpp"

// A hint says that `auto_cuda` has just chosen some GPUs for a process, which may not have used them yet.
namespace gpudibs::claims {

/// The unexpired records in which other processes announce the GPUs that their `auto_cuda` has just picked.
Records others_hints(Store& store);

void count_hints(ClaimsByGpu& by_gpu, const Records& hints);

/// Tells other processes which GPUs this one has just picked, in place of any earlier pick. Does nothing if
/// the claims folder can't be used.
void leave_hint(FolderStore& store, const Decision& decision);

}  // namespace gpudibs::claims
