// Each copy of gpudibs in a process keeps its pointer to their shared memory in a named section of its DLL or
// program. The other copies find it there, so no symbol need be exported.

#include "platform/process_wide.hpp"

#include "platform/windows/native.hpp"

// This header needs windows.h to be included first.
#include <psapi.h>

#include <cstring>
#include <span>

namespace gpudibs::platform {
namespace {

__attribute__((section(".gpudibs"), used)) std::atomic<void*> block_pointer = nullptr;

std::vector<HMODULE> loaded_modules() {
  std::vector<HMODULE> modules;
  while (true) {
    const auto room = static_cast<DWORD>(modules.size() * sizeof(HMODULE));
    DWORD needed = 0;
    if (::EnumProcessModules(::GetCurrentProcess(), modules.data(), room, &needed) == 0) return {};
    modules.resize(needed / sizeof(HMODULE));
    if (needed <= room) return modules;
  }
}

std::atomic<void*>* pointer_in(HMODULE module) {
  char* const image = reinterpret_cast<char*>(module);
  const auto* headers =
      reinterpret_cast<IMAGE_NT_HEADERS*>(image + reinterpret_cast<IMAGE_DOS_HEADER*>(image)->e_lfanew);
  const auto* table =
      reinterpret_cast<const char*>(&headers->OptionalHeader) + headers->FileHeader.SizeOfOptionalHeader;
  for (const auto& section : std::span(reinterpret_cast<const IMAGE_SECTION_HEADER*>(table),
                                       headers->FileHeader.NumberOfSections)) {
    if (std::memcmp(&section.Name, ".gpudibs", sizeof section.Name) == 0)
      return reinterpret_cast<std::atomic<void*>*>(image + section.VirtualAddress);
  }
  return nullptr;
}

}  // namespace

std::atomic<void*>& own_block_pointer() {
  return block_pointer;
}

std::vector<std::atomic<void*>*> all_block_pointers() {
  std::vector<std::atomic<void*>*> found;
  for (HMODULE listed : loaded_modules()) {
    HMODULE held = nullptr;  // a reference, so that no other thread unloads the module while we read it
    if (::GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, reinterpret_cast<LPCWSTR>(listed),
                             &held) == 0)
      continue;
    if (std::atomic<void*>* pointer = pointer_in(held)) found.push_back(pointer);
    ::FreeLibrary(held);
  }
  return found;
}

}  // namespace gpudibs::platform
