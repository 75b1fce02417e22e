// A process can hold several copies of gpudibs, which share one block of memory. Each copy keeps its pointer
// to the block in a named section, where the others find it without an exported symbol.

#include "platform/process_wide.hpp"

#include <mach-o/dyld.h>
#include <mach-o/getsect.h>

#include <cstdint>

namespace gpudibs::platform {
namespace {

__attribute__((section("__DATA,__gpudibs_ptr"), used)) std::atomic<void*> block_pointer = nullptr;

}  // namespace

std::atomic<void*>& own_block_pointer() {
  return block_pointer;
}

std::vector<std::atomic<void*>*> all_block_pointers() {
  std::vector<std::atomic<void*>*> found;
  for (std::uint32_t image = 0; image < ::_dyld_image_count(); ++image) {
    const auto* header = reinterpret_cast<const mach_header_64*>(::_dyld_get_image_header(image));
    unsigned long size = 0;
    if (std::uint8_t* section = header ? ::getsectiondata(header, "__DATA", "__gpudibs_ptr", &size) : nullptr)
      found.push_back(reinterpret_cast<std::atomic<void*>*>(section));
  }
  return found;
}

}  // namespace gpudibs::platform
