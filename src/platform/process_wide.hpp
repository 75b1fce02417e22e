#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

namespace gpudibs::platform {

/// The size of `process_wide_block()`. It must never change, since different releases share the block.
inline constexpr std::size_t process_wide_size = 1024;

/// A block of memory, zeroed at first, that every copy of gpudibs in this process shares. The library is
/// linked statically, so each extension module has its own copy. A forked child inherits the contents.
void* process_wide_block();

/// This copy's pointer to the shared block. Each system keeps it where other copies of gpudibs can find it.
std::atomic<void*>& own_block_pointer();

/// The `own_block_pointer()` of every loaded copy of gpudibs, in the order of loading.
std::vector<std::atomic<void*>*> all_block_pointers();

}  // namespace gpudibs::platform
