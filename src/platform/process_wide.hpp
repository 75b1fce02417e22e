#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

namespace gpudibs::platform {

/// Later releases must keep this size, since they share the block with this one.
inline constexpr std::size_t process_wide_size = 1024;

/// A zeroed block that is the same for every copy of gpudibs in this process. The library is linked
/// statically, so Python's extension and each C++ extension have a copy of their own, with its own globals. A
/// forked child inherits the block's contents.
void* process_wide_block();

/// Each copy keeps a pointer to the block in a place that the other copies can find, whatever it exports.
/// Each system defines these two.
std::atomic<void*>& own_block_pointer();

/// Those of all loaded copies, in the order of loading.
std::vector<std::atomic<void*>*> all_block_pointers();

}  // namespace gpudibs::platform
