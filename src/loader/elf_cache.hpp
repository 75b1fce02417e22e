#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/dynamic.hpp"

namespace gpudibs::loader {

/// An undefined symbol of an ELF file, which another library must provide.
struct Import {
  std::uint32_t index = 0;
  std::string name{};
  std::string version{};
  std::string library{};  ///< the library that defined `version` when the file was linked
};

/// The symbols that a library exports, kept as hashes since a framework's names take tens of megabytes.
class Exports {
 public:
  void add(std::string_view name, std::string_view version, bool by_default);
  void sort();

  /// Whether a symbol is exported. An empty `version` asks for the symbol's default version, and an
  /// unversioned export matches any version. Call `sort` first.
  [[nodiscard]] bool has(std::string_view name, std::string_view version = "") const;

 private:
  struct Entry {
    std::size_t name;
    std::uint32_t version;
    bool by_default;
  };
  std::vector<Entry> entries_;
};

struct ElfFile {
  enum class State : std::uint8_t {
    sound,
    missing,  ///< absent, unreadable or not 64-bit: the loader searches on
    invalid,  ///< damaged or no library: the loader fails, and searches no further
    opaque,   ///< the loader accepts the file, but we can't read its sections
  };
  State state = State::missing;
  std::string damage{};
  std::pair<std::uint64_t, std::uint64_t> identity{};
  std::uint64_t size = 0;
  unsigned machine = 0;
  bool has_fat_binaries = false;
  std::string interpreter{};
  binary::Dynamic dynamic{};
};

struct Symbols {
  std::vector<binary::SymbolVersion> versions{};
  std::vector<Import> imports{};  ///< the undefined symbols, except weak ones
  Exports exports{};
};

/// Opens a file and calls `read` on it. Returns the cause if the file can't be read or is damaged.
std::optional<std::string> try_reading(const std::string& path,
                                       const std::function<void(const binary::Reader&)>& read);

/// Both readers throw InputError for a damaged file.
ElfFile read_header(const binary::Reader& file);
Symbols read_symbols(const binary::Reader& file);

/// Caches what has been read of ELF files. A file's symbols are read only when they are asked for.
class ElfCache {
 public:
  const ElfFile& header(const std::string& path);

  /// A file's symbols and versions. Null if the file is missing or damaged.
  const Symbols* symbols(const std::string& path);

  /// Whether a relocation refers to an import. If none does, the loader never looks the symbol up.
  bool is_used(const std::string& path, const Import& import);

  /// Visits the name of each symbol that a file exports. Names are not cached, so each call reads the file.
  static void for_each_export(const std::string& path, const std::function<void(std::string_view)>& visit);

  /// A message for each damaged file that has been read so far.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::map<std::string, ElfFile> headers_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::optional<Symbols>> symbols_;
  std::map<std::string, std::vector<std::uint32_t>> relocated_;
  std::vector<std::string> warnings_;
};

}  // namespace gpudibs::loader
