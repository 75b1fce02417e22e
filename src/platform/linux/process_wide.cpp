// A process can hold several copies of gpudibs, which share one block of memory. Each copy has a pointer to
// the block, which the others find through an ELF note. Notes need no exported symbol, and both `strip` and
// --gc-sections keep them.

#include "platform/process_wide.hpp"

#include <link.h>

#include <cstdint>
#include <cstring>
#include <string_view>

// Defines `gpudibs_block_pointer`, and an ELF note that holds the offset from the note's content to that
// variable. Unlike an address, an offset needs no relocation at load time.
asm(R"(
  .pushsection .bss.gpudibs_block_pointer, "aw", %nobits
  .balign 8
  .globl gpudibs_block_pointer
  .hidden gpudibs_block_pointer
gpudibs_block_pointer:
  .zero 8
  .popsection
  .pushsection .note.gpudibs-block, "a", %note
  .balign 4
  .long 12, 4, 1
  .asciz "gpudibs-ptr"
  .long gpudibs_block_pointer - .
  .popsection
)");

extern "C" __attribute__((visibility("hidden"))) std::atomic<void*> gpudibs_block_pointer;

namespace gpudibs::platform {
namespace {

using Pointers = std::vector<std::atomic<void*>*>;

/// The name of the ELF note that locates `gpudibs_block_pointer`. The note's content directly follows it.
constexpr std::string_view note_owner{"gpudibs-ptr\0", 12};

// NOLINTNEXTLINE(misc-const-correctness): dl_iterate_phdr fixes the signature
int add_pointers(dl_phdr_info* binary, std::size_t /*size*/, void* found) {
  for (std::size_t i = 0; i < binary->dlpi_phnum; ++i) {
    const ElfW(Phdr) & segment = binary->dlpi_phdr[i];
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
    char* const notes = reinterpret_cast<char*>(binary->dlpi_addr + segment.p_vaddr);
    const std::size_t at = std::string_view(notes, segment.p_memsz).find(note_owner);
    if (at == std::string_view::npos) continue;
    char* const content = notes + at + note_owner.size();
    std::int32_t distance = 0;
    std::memcpy(&distance, content, sizeof distance);
    static_cast<Pointers*>(found)->push_back(reinterpret_cast<std::atomic<void*>*>(content + distance));
  }
  return 0;
}

}  // namespace

std::atomic<void*>& own_block_pointer() {
  return gpudibs_block_pointer;
}

Pointers all_block_pointers() {
  Pointers found;
  ::dl_iterate_phdr(add_pointers, &found);
  return found;
}

}  // namespace gpudibs::platform
