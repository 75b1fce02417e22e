#include "platform/process_wide.hpp"

#include <array>
#include <memory>

#include "platform/fork_guard.hpp"

namespace gpudibs::platform {

void* process_wide_block() {
  if (void* known = own_block_pointer()) return known;
  const ForkGuard guard;
  std::vector<std::atomic<void*>*> pointers = all_block_pointers();
  pointers.push_back(&own_block_pointer());
  void* block = nullptr;
  for (const std::atomic<void*>* pointer : pointers) {
    if (block == nullptr) block = *pointer;
  }
  if (block == nullptr) {
    // If copies of gpudibs race here, all use the block that is stored in the first-loaded copy's pointer.
    // The block is never freed.
    auto fresh =
        std::make_unique<std::array<std::max_align_t, process_wide_size / sizeof(std::max_align_t)>>();
    if (pointers.front()->compare_exchange_strong(block, fresh.get())) block = fresh.release();
  }
  own_block_pointer() = block;
  return block;
}

}  // namespace gpudibs::platform
