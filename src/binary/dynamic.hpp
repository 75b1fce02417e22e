#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/elf.hpp"

// What an ELF file tells the dynamic loader. All of these throw InputError for a damaged file.
namespace gpudibs::binary {

struct Dynamic {
  std::string soname{};
  std::vector<std::string> needed{};
  std::optional<std::string> rpath{};
  std::optional<std::string> runpath{};
};

/// Empty for a file that is not linked dynamically.
Dynamic read_dynamic(const Elf& elf);

/// The loader that a program names; empty for a library.
std::string interpreter_of(const Elf& elf);

/// A version such as `GLIBCXX_3.4.29`, which a file defines or needs.
struct SymbolVersion {
  unsigned index = 0;
  std::string name{};
  std::string library{};  ///< the one that must define it; empty if this file does
  bool weak = false;
};

std::vector<SymbolVersion> read_versions(const Elf& elf);

struct Symbol {
  std::uint32_t index;
  std::string_view name;
  bool defined;
  bool weak;
  unsigned version;  ///< the index of a SymbolVersion, or below 2 for none
  bool hidden;       ///< an older version, which only those get who ask for it
};

/// The symbols that it exports or imports. A name is valid during the call.
void for_each_symbol(const Elf& elf, const std::function<void(const Symbol&)>& visit);

/// The indices of the symbols that some relocation uses, sorted. The loader looks up no others.
std::vector<std::uint32_t> relocated_symbols(const Elf& elf);

}  // namespace gpudibs::binary
