#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "binary/reader.hpp"

// Little-endian ELF64, read by offsets so that it also builds where there is no <elf.h>.
namespace gpudibs::binary {

inline constexpr unsigned machine_x86_64 = 62;
inline constexpr unsigned machine_aarch64 = 183;
inline constexpr unsigned machine_cuda = 190;

struct Section {
  std::string name;
  std::uint64_t type, flags;
  Offset offset, size;
  std::uint64_t link;

  /// Whether the loader maps this section from the file as data, and not as code.
  [[nodiscard]] bool is_data() const { return type == 1 && (flags & 6U) == 2; }
};

struct Elf {
  Reader file;
  unsigned machine = 0;
  unsigned abi_version = 0;
  std::uint64_t version = 0;
  std::uint64_t flags = 0;
  std::vector<Section> sections{};  ///< empty if the section table was stripped

  [[nodiscard]] Reader content(const Section& section) const {
    return file.part(section.offset, section.size, "a section");
  }
  [[nodiscard]] const Section* find(std::string_view name) const;
};

inline bool is_elf(const Reader& file) {
  return file.starts_with("\177ELF");
}

inline bool is_elf64(const Reader& file) {
  return file.starts_with("\177ELF\2\1");
}

Elf read_elf(const Reader& file);

/// Throws InputError if a segment that the loader would map reaches past the file's end.
void check_segments(const Reader& file);

}  // namespace gpudibs::binary
