#include "binary/dynamic.hpp"

#include <algorithm>
#include <map>

#include "gpudibs/units.hpp"

namespace gpudibs::binary {
namespace {

constexpr std::uint64_t type_relocations = 4;
constexpr std::uint64_t type_dynamic = 6;
constexpr std::uint64_t type_symbols = 11;
constexpr std::uint64_t type_defined_versions = 0x6FFFFFFD;
constexpr std::uint64_t type_needed_versions = 0x6FFFFFFE;
constexpr std::uint64_t type_symbol_versions = 0x6FFFFFFF;

constexpr std::size_t most_entries = 4096;
constexpr std::size_t longest_string = 16_KiB;

const Section* section_of_type(const Elf& elf, std::uint64_t type) {
  const auto found = std::ranges::find(elf.sections, type, &Section::type);
  return found == elf.sections.end() ? nullptr : &*found;
}

Reader strings_of(const Elf& elf, const Section& section) {
  if (section.link >= elf.sections.size()) throw damaged("a section has no string table");
  return elf.content(elf.sections[section.link]);
}

std::string_view until_null(std::string_view bytes) {
  return bytes.substr(0, std::min(bytes.find('\0'), longest_string));
}

std::string string_at(const Reader& strings, Offset offset) {
  return std::string(until_null(strings.read_up_to(offset, longest_string)));
}

/// Reads a whole section, up to 512 MiB. TensorFlow's string table is larger than `Reader::bytes` allows.
std::string read_whole(const Reader& part) {
  if (part.size() > 512_MiB) throw damaged("a table of symbols is larger than 512 MiB");
  std::string whole;
  whole.reserve(part.size());
  while (whole.size() < part.size()) whole += part.read_up_to(whole.size(), 256_KiB);
  return whole;
}

/// Calls `visit` with the offset and bytes of each entry of a linked list of ELF symbol versions. An entry's
/// last four bytes give the distance to the next entry.
void walk_list(const Reader& table, Offset at, std::size_t size,
               const std::function<void(Offset, const std::string&)>& visit) {
  for (Offset step = table.size(); step != 0; at += step) {
    const std::string entry(table.bytes(at, size, "a table of versions"));
    visit(at, entry);
    step = field(entry, size - 4, 4);
  }
}

}  // namespace

Dynamic read_dynamic(const Elf& elf) {
  constexpr std::uint64_t needed = 1;
  constexpr std::uint64_t soname = 14;
  constexpr std::uint64_t rpath = 15;
  constexpr std::uint64_t runpath = 29;
  const Section* section = section_of_type(elf, type_dynamic);
  if (section == nullptr) return {};
  const Reader entries = elf.content(*section);
  std::vector<std::pair<std::uint64_t, Offset>> tags;
  std::map<Offset, std::string> strings;  // sorted by offset, since seeking back in a wheel is slow
  for (Offset at = 0; entries.holds(at, 16) && tags.size() < most_entries; at += 16) {
    const std::string_view entry = entries.bytes(at, 16, "the dynamic section");
    const auto [tag, value] = tags.emplace_back(field(entry, 0, 8), field(entry, 8, 8));
    if (tag == 0) break;
    if (tag == needed || tag == soname || tag == rpath || tag == runpath) strings[value];
  }
  for (auto& [offset, string] : strings) string = string_at(strings_of(elf, *section), offset);
  Dynamic dynamic;
  for (const auto& [tag, value] : tags) {
    if (tag == needed) dynamic.needed.push_back(strings[value]);
    if (tag == soname) dynamic.soname = strings[value];
    if (tag == rpath) dynamic.rpath = strings[value];
    if (tag == runpath) dynamic.runpath = strings[value];
  }
  return dynamic;
}

std::string interpreter_of(const Elf& elf) {
  const Section* section = elf.find(".interp");
  return section == nullptr ? "" : string_at(elf.content(*section), 0);
}

std::vector<SymbolVersion> read_versions(const Elf& elf) {
  std::vector<SymbolVersion> versions;
  const auto add = [&](std::uint64_t index, std::string name, const std::string& library, bool weak) {
    if (versions.size() == most_entries) throw damaged("it has too many symbol versions");
    versions.push_back({static_cast<unsigned>(index & 0x7FFFU), std::move(name), library, weak});
  };
  if (const Section* section = section_of_type(elf, type_defined_versions)) {
    const Reader table = elf.content(*section);
    walk_list(table, 0, 20, [&](Offset at, const std::string& entry) {
      const Offset name = field(table.bytes(at + field(entry, 12, 4), 4, "a version"), 0, 4);
      add(field(entry, 4, 2), string_at(strings_of(elf, *section), name), "", false);
    });
  }
  if (const Section* section = section_of_type(elf, type_needed_versions)) {
    const Reader table = elf.content(*section);
    const Reader strings = strings_of(elf, *section);
    walk_list(table, 0, 16, [&](Offset at, const std::string& file) {
      const std::string library = string_at(strings, field(file, 4, 4));
      walk_list(table, at + field(file, 8, 4), 16, [&](Offset /*at*/, const std::string& entry) {
        add(field(entry, 6, 2), string_at(strings, field(entry, 8, 4)), library,
            (field(entry, 4, 2) & 2U) != 0);
      });
    });
  }
  return versions;
}

void for_each_symbol(const Elf& elf, const std::function<void(const Symbol&)>& visit) {
  constexpr std::size_t size = 24;
  constexpr std::uint64_t local = 0;
  constexpr std::uint64_t weak = 2;
  const Section* section = section_of_type(elf, type_symbols);
  if (section == nullptr) return;
  const Section* version_section = section_of_type(elf, type_symbol_versions);
  const std::string versions = version_section == nullptr ? "" : read_whole(elf.content(*version_section));
  const std::string names = read_whole(strings_of(elf, *section));
  const Reader table = elf.content(*section);
  for (std::size_t index = 1; table.holds(index * size, size); ++index) {
    const std::string_view entry = table.bytes(index * size, size, "a symbol");
    const std::uint64_t binding = field(entry, 4, 1) >> 4U;
    const Offset name = field(entry, 0, 4);
    if (name >= names.size()) throw damaged("a symbol has no name");
    if (binding == local) continue;
    const std::uint64_t version = (index * 2) + 2 <= versions.size() ? field(versions, index * 2, 2) : 0;
    visit({static_cast<std::uint32_t>(index),
           until_null(std::string_view(names).substr(name, longest_string)), field(entry, 6, 2) != 0,
           binding == weak, static_cast<unsigned>(version & 0x7FFFU), version > 0x7FFFU});
  }
}

std::vector<std::uint32_t> relocated_symbols(const Elf& elf) {
  constexpr std::size_t size = 24;
  std::vector<std::uint32_t> indices;
  Offset unread = elf.file.size();  // a budget, or overlapping tables could make the work endless
  for (const Section& section : elf.sections) {
    if (section.type != type_relocations || (section.flags & 2U) == 0 || section.size > unread) continue;
    unread -= section.size;
    const Reader table = elf.content(section);
    for (Offset at = 0; table.holds(at, size); at += size) {
      const std::uint64_t index = field(table.bytes(at, size, "a relocation"), 12, 4);
      if (index != 0) indices.push_back(static_cast<std::uint32_t>(index));
    }
  }
  std::ranges::sort(indices);
  return indices;
}

}  // namespace gpudibs::binary
