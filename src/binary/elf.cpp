#include "binary/elf.hpp"

#include <algorithm>

#include "base/unicode.hpp"

namespace gpudibs::binary {
namespace {

constexpr std::size_t section_header_size = 64;
constexpr std::size_t longest_name = 128;

Section read_section(const Reader& table, std::uint64_t index) {
  const std::string_view header =
      table.bytes(index * section_header_size, section_header_size, "the section table");
  return {"",
          field(header, 4, 4),
          field(header, 8, 8),
          field(header, 24, 8),
          field(header, 32, 8),
          field(header, 40, 4)};
}

std::string name_at(std::string_view strings, std::uint64_t offset) {
  const std::string_view rest = strings.substr(std::min<std::uint64_t>(offset, strings.size()), longest_name);
  return text::printable(rest.substr(0, rest.find('\0')));
}

}  // namespace

void check_segments(const Reader& file) {
  constexpr std::size_t size = 56;
  const std::string header(file.bytes(0, 64, "the ELF header"));
  const Reader table = file.part(field(header, 32, 8), field(header, 56, 2) * size, "the segment table");
  for (Offset at = 0; at < table.size(); at += size) {
    const std::string_view segment = table.bytes(at, size, "the segment table");
    std::ignore = file.part(field(segment, 8, 8), field(segment, 32, 8), "a segment");
  }
}

const Section* Elf::find(std::string_view name) const {
  const auto found = std::ranges::find(sections, name, &Section::name);
  return found == sections.end() ? nullptr : &*found;
}

Elf read_elf(const Reader& file) {
  const std::string header(file.bytes(0, 64, "the ELF header"));
  Elf elf{file, static_cast<unsigned>(field(header, 18, 2)), static_cast<unsigned>(field(header, 8, 1)),
          field(header, 20, 4), field(header, 48, 4)};
  const Offset start = field(header, 40, 8);
  if (start == 0) {
    check_segments(file);
    return elf;
  }
  // A section count or index that is too large for the ELF header is kept in section 0.
  const Section zero = read_section(file.part(start, section_header_size, "the section table"), 0);
  const std::uint64_t count =
      field(header, 60, 2) != 0 ? field(header, 60, 2) : std::min<Offset>(zero.size, 1ULL << 32U);
  const std::uint64_t names_index = field(header, 62, 2) != 0xFFFF ? field(header, 62, 2) : zero.link;
  const Reader table = file.part(start, count * section_header_size, "the section table");
  const Reader names_part = elf.content(read_section(table, names_index));
  const std::string names(names_part.bytes(0, names_part.size(), "the table of section names"));
  for (std::uint64_t index = 0; index < count; ++index) {
    elf.sections.push_back(read_section(table, index));
    elf.sections.back().name = name_at(names, field(table.read_up_to(index * section_header_size, 4), 0, 4));
  }
  return elf;
}

}  // namespace gpudibs::binary
