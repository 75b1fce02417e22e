#pragma once

#include "claims/store/folder_store.hpp"
#include "select/select.hpp"

// A hint says that `auto_cuda` has just chosen some GPUs for a process, which may not have used them yet.
namespace gpudibs::claims {

/// The live hints that other processes' calls of `auto_cuda` have left.
Records others_hints(Store& store);

void count_hints(ClaimsByGpu& by_gpu, const Records& hints);

/// Publishes the picked GPUs as this process's one hint. It does nothing if the folder can't be used.
void leave_hint(FolderStore& store, const Decision& decision);

}  // namespace gpudibs::claims
