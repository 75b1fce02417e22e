#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "base/random.hpp"
#include "binary/elf.hpp"

// Writes shared libraries that hold only what the dynamic loader reads, so that the tests need no compiler.
namespace gpudibs::loader {

struct SymbolSpec {
  std::string name{};
  std::string version{};
  bool hidden = false;  ///< for an export: `name@version`, as opposed to the default `name@@version`
  bool weak = false;
  bool relocated = true;  ///< for an import: some code refers to it
};

/// The versions of `imports` are asked of the first library in `needed`.
struct LibrarySpec {
  std::string soname{};
  std::vector<std::string> needed{};
  std::string rpath{};
  std::string runpath{};
  std::vector<SymbolSpec> exports{};
  std::vector<SymbolSpec> imports{};
  unsigned machine = binary::machine_x86_64;
};

class ElfWriter {
 public:
  explicit ElfWriter(const LibrarySpec& library) : machine_(library.machine) {
    for (const std::string& name : library.needed) add_tag(1, name);
    add_tag(14, library.soname);
    add_tag(15, library.rpath);
    add_tag(29, library.runpath);
    for (const SymbolSpec& symbol : library.exports) add_symbol(symbol, true, define_version(symbol.version));
    for (const SymbolSpec& symbol : library.imports)
      add_symbol(symbol, false,
                 symbol.version.empty() ? 1 : need_version(symbol.version, library.needed.at(0)));
  }

  [[nodiscard]] std::string bytes() const {
    // Each section's type and content. All names are in section 1.
    const std::vector<std::pair<std::uint64_t, std::string>> sections{
        {3, strings_},           {6, tags_},
        {11, symbols_},          {4, relocations_},
        {0x6FFFFFFF, versions_}, {0x6FFFFFFD, defined_},
        {0x6FFFFFFE, needed_}};
    std::string body;
    std::string table(64, '\0');
    for (const auto& [type, content] : sections) {
      if (content.empty()) continue;
      table += pack({{0, 4}, {type, 4}, {2, 8}, {0, 8}, {64 + body.size(), 8}, {content.size(), 8}, {1, 8}});
      table += std::string(16, '\0');
      body += content;
    }
    std::string header = "\177ELF\2\1";
    header.resize(18);
    header += pack({{machine_, 2}, {1, 4}, {0, 8}, {0, 8}, {64 + body.size(), 8}, {0, 8}, {0, 4}});
    return header + pack({{table.size() / 64, 2}, {1, 2}}) + body + table;
  }

 private:
  /// Little-endian numbers, each given with its size in bytes.
  static std::string pack(std::initializer_list<std::pair<std::uint64_t, unsigned>> fields) {
    std::string packed;
    for (const auto& [value, size] : fields) {
      for (unsigned at = 0; at < size; ++at) packed += static_cast<char>(value >> (8 * at));
    }
    return packed;
  }

  std::size_t add_string(const std::string& text) {
    const std::size_t offset = strings_.size();
    strings_ += text + '\0';
    return offset;
  }

  void add_tag(unsigned tag, const std::string& text) {
    if (!text.empty()) tags_ += pack({{tag, 8}, {add_string(text), 8}});
  }

  void add_symbol(const SymbolSpec& symbol, bool defined, unsigned version) {
    if (!defined && symbol.relocated)
      relocations_ += pack({{0, 8}, {0, 4}, {symbols_.size() / 24, 4}, {0, 8}});
    symbols_ += pack(
        {{add_string(symbol.name), 4}, {symbol.weak ? 0x20 : 0x10, 2}, {defined ? 1 : 0, 2}, {0, 8}, {0, 8}});
    versions_ += pack({{version + (symbol.hidden ? 0x8000 : 0), 2}});
  }

  unsigned define_version(const std::string& name) {
    if (name.empty()) return 1;
    if (!defined_.empty()) defined_[defined_.size() - 12] = 28;  // links the previous entry to the new one
    defined_ += pack({{1, 4}, {++last_version_, 2}, {1, 2}, {0, 4}, {20, 4}, {0, 4}, {add_string(name), 8}});
    return last_version_;
  }

  unsigned need_version(const std::string& name, const std::string& library) {
    if (!needed_.empty()) needed_[needed_.size() - 20] = 32;  // links the previous entry to the new one
    needed_ += pack({{1, 2}, {1, 2}, {add_string(library), 4}, {16, 4}, {0, 4}});
    needed_ += pack({{0, 6}, {++last_version_, 2}, {add_string(name), 8}});
    return last_version_;
  }

  unsigned machine_;
  unsigned last_version_ = 1;
  std::string strings_ = std::string(1, '\0');
  std::string symbols_ = std::string(24, '\0');
  std::string versions_ = std::string(2, '\0');
  std::string tags_, relocations_, defined_, needed_;
};

/// A fixture with a folder of its own, into which a test writes files.
class WithFiles : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string at(const std::string& name) const { return (folder_ / name).string(); }

  void write(const std::string& name, const std::string& content) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(at(name), std::ios::binary) << content;
  }

  void library(const std::string& name, const LibrarySpec& spec = {}) const {
    write(name, ElfWriter(spec).bytes());
  }

 private:
  std::filesystem::path folder_ = std::filesystem::canonical(testing::TempDir()) / ("loader-" + random_id());
};

}  // namespace gpudibs::loader
