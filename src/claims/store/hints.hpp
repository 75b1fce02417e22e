#pragma once

#include "claims/store/folder_store.hpp"
#include "select/select.hpp"

// A hint says that a process has just been sent to some GPUs, and may not have allocated there yet.
namespace gpudibs::claims {

/// The live hints, without this process's own.
Records others_hints(Store& store);

void count_hints(ClaimsByGpu& by_gpu, const Records& hints);

/// Renews or replaces this process's hint. If the folder can't be used, there is simply none.
void leave_hint(FolderStore& store, const Decision& decision);

}  // namespace gpudibs::claims
