#include "loader/elf_cache.hpp"

#include <algorithm>

#include "base/unicode.hpp"

namespace gpudibs::loader {
namespace {

std::uint32_t hash_of_version(std::string_view version) {
  return version.empty() ? 0 : static_cast<std::uint32_t>(std::hash<std::string_view>()(version)) | 1U;
}

}  // namespace

std::optional<std::string> try_reading(const std::string& path,
                                       const std::function<void(const binary::Reader&)>& read) {
  try {
    const auto file = platform::File::open(path, platform::File::Mode::read);
    binary::Source source = binary::file_source(file, file.info().size);
    read(binary::Reader(source));
    return std::nullopt;
  } catch (const InputError& error) {
    return error.cause();
  }
}

void Exports::add(std::string_view name, std::string_view version, bool by_default) {
  entries_.push_back({std::hash<std::string_view>()(name), hash_of_version(version), by_default});
}

void Exports::sort() {
  std::ranges::sort(entries_, {}, &Entry::name);
}

bool Exports::has(std::string_view name, std::string_view version) const {
  const std::size_t hash = std::hash<std::string_view>()(name);
  for (auto at = std::ranges::lower_bound(entries_, hash, {}, &Entry::name);
       at != entries_.end() && at->name == hash; ++at) {
    if (version.empty() ? at->by_default : at->version == 0 || at->version == hash_of_version(version))
      return true;
  }
  return false;
}

ElfFile read_header(const binary::Reader& file) {
  if (!binary::is_elf(file)) throw InputError(file.size() == 0 ? "it is empty" : "it is not a library");
  if (!binary::is_elf64(file)) return {};
  binary::check_segments(file);
  ElfFile header{.state = ElfFile::State::opaque,
                 .machine = static_cast<unsigned>(binary::field(file.bytes(0, 64, "the ELF header"), 18, 2))};
  try {
    const binary::Elf elf = binary::read_elf(file);
    if (elf.sections.empty()) throw InputError("its section table was stripped");
    header.interpreter = interpreter_of(elf);
    header.has_fat_binaries = elf.find(".nv_fatbin") != nullptr;
    header.dynamic = read_dynamic(elf);
    header.state = ElfFile::State::sound;
  } catch (const InputError& error) {
    header.damage = error.cause();
  }
  return header;
}

Symbols read_symbols(const binary::Reader& file) {
  const binary::Elf elf = binary::read_elf(file);
  Symbols symbols{read_versions(elf)};
  const binary::SymbolVersion none;
  std::vector<const binary::SymbolVersion*> by_index(0x8000, &none);
  for (const binary::SymbolVersion& version : symbols.versions) {
    if (version.index >= 2) by_index.at(version.index) = &version;
  }
  std::size_t kept = 0;
  for_each_symbol(elf, [&](const binary::Symbol& symbol) {
    const binary::SymbolVersion& version = *by_index.at(symbol.version);
    // An unversioned import binds to the default version, or to the library's oldest (index 2).
    if (symbol.defined) symbols.exports.add(symbol.name, version.name, !symbol.hidden || symbol.version <= 2);
    if (symbol.defined || symbol.weak) return;
    kept += symbol.name.size() + version.name.size() + version.library.size();
    if (kept > 64_MiB) throw binary::damaged("its imports take more than 64 MiB");
    symbols.imports.push_back({symbol.index, std::string(symbol.name), version.name, version.library});
  });
  symbols.exports.sort();
  return symbols;
}

const ElfFile& ElfCache::header(const std::string& path) {
  const auto [at, is_new] = headers_.try_emplace(path);
  ElfFile& header = at->second;
  if (!is_new) return header;
  const std::optional<platform::FileInfo> info = platform::file_info(path);
  if (!info || info->type != std::filesystem::file_type::regular ||
      platform::check_access(path, platform::Access::read))
    return header;
  if (const auto damage = try_reading(path, [&](const binary::Reader& file) { header = read_header(file); }))
    header = {.state = ElfFile::State::invalid, .damage = *damage};
  header.identity = info->identity;
  header.size = info->size;
  if (!header.damage.empty()) warnings_.push_back(text::printable(path) + ": " + header.damage);
  return header;
}

const Symbols* ElfCache::symbols(const std::string& path) {
  const ElfFile& elf = header(path);
  if (elf.state != ElfFile::State::sound) return nullptr;
  const auto [at, is_new] = symbols_.try_emplace(elf.identity);
  std::optional<Symbols>& symbols = at->second;
  if (is_new) {
    if (const auto damage =
            try_reading(path, [&](const binary::Reader& file) { symbols = read_symbols(file); }))
      warnings_.push_back(text::printable(path) + ": " + *damage);
  }
  return symbols ? &*symbols : nullptr;
}

bool ElfCache::is_used(const std::string& path, const Import& import) {
  const auto [at, is_new] = relocated_.try_emplace(path);
  std::vector<std::uint32_t>& used = at->second;
  if (is_new)
    try_reading(path, [&](const binary::Reader& file) { used = relocated_symbols(binary::read_elf(file)); });
  return std::ranges::binary_search(used, import.index);
}

void ElfCache::for_each_export(const std::string& path, const std::function<void(std::string_view)>& visit) {
  try_reading(path, [&](const binary::Reader& file) {
    for_each_symbol(binary::read_elf(file), [&](const binary::Symbol& symbol) {
      if (symbol.defined) visit(symbol.name);
    });
  });
}

}  // namespace gpudibs::loader
