#pragma once

#include <string>
#include <vector>

#include "claims/store/folder.hpp"
#include "select/select.hpp"

// A hint says that a process has just been sent to some GPUs, and may not have allocated there yet.
namespace gpudibs::claims {

/// Counts the hints of other processes among `names`.
void count_hints(ClaimsByGpu& by_gpu, const Folder& folder, const std::vector<std::string>& names);

/// Whether this process's hint is for just these GPUs. If so, it is renewed.
bool renew_hint(const FolderLocation& place, const Decision& decision);

bool has_hint();

/// Replaces this process's hint. Throws Error if the folder can't be used.
void leave_hint(const FolderLocation& place, const Decision& decision);

}  // namespace gpudibs::claims
