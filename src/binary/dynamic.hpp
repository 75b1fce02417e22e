#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/elf.hpp"

// What an ELF file tells the dynamic loader. Each function here throws InputError for a damaged file.
namespace gpudibs::binary {

struct Dynamic {
  std::string soname{};
  std::vector<std::string> needed{};
  std::optional<std::string> rpath{};
  std::optional<std::string> runpath{};
};

/// Reads the dynamic section. The result is empty for a file that is not linked dynamically.
Dynamic read_dynamic(const Elf& elf);

/// The path of the dynamic loader that a program asks for; empty for a library.
std::string interpreter_of(const Elf& elf);

/// A symbol version, such as `GLIBCXX_3.4.29`, which an ELF file defines or needs.
struct SymbolVersion {
  unsigned index = 0;
  std::string name{};
  std::string library{};  ///< the library that must define the version; empty if this file defines it
  bool weak = false;
};

std::vector<SymbolVersion> read_versions(const Elf& elf);

struct Symbol {
  std::uint32_t index;
  std::string_view name;
  bool defined;
  bool weak;
  unsigned version;  ///< the index of a SymbolVersion, or below 2 for none
  bool hidden;       ///< not the symbol's default version, so only a lookup by version finds it
};

/// Calls `visit` for each symbol that the file exports or imports. A name is valid only during the call.
void for_each_symbol(const Elf& elf, const std::function<void(const Symbol&)>& visit);

/// The sorted indices of the symbols that relocations use. The loader looks up no other symbol.
std::vector<std::uint32_t> relocated_symbols(const Elf& elf);

}  // namespace gpudibs::binary
