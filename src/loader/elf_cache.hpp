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

/// A symbol that a file takes from another.
struct Import {
  std::uint32_t index = 0;
  std::string name{};
  std::string version{};
  std::string library{};  ///< the one that had that version at link time
};

/// A library's exports, as hashes: the names of a framework take tens of megabytes.
class Exports {
 public:
  void add(std::string_view name, std::string_view version, bool by_default);
  void sort();

  /// With no version, it takes the default one. An export with no version serves any.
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
    missing,  ///< or of another word size, which the loader passes over too
    invalid,  ///< the loader stops at it
    opaque,   ///< the loader takes it, but we can't read its tables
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
  std::vector<Import> imports{};  ///< but for weak ones
  Exports exports{};
};

/// These two throw InputError for a damaged file.
ElfFile read_header(const binary::Reader& file);
Symbols read_symbols(const binary::Reader& file);

/// Reads each file once, and only as far as it is asked about.
class ElfCache {
 public:
  const ElfFile& header(const std::string& path);

  /// Null for a file that is not sound.
  const Symbols* symbols(const std::string& path);

  /// Whether the loader would look up an import at all.
  bool is_used(const std::string& path, const Import& import);

  /// This reads the file again.
  static void for_each_export(const std::string& path, const std::function<void(std::string_view)>& visit);

  /// One for each damaged file that was met.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::map<std::string, ElfFile> headers_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::optional<Symbols>> symbols_;
  std::map<std::string, std::vector<std::uint32_t>> relocated_;
  std::vector<std::string> warnings_;
};

}  // namespace gpudibs::loader
