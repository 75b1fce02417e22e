#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "binary/inspect.hpp"

// Hand-made binary files.
namespace gpudibs::binary::samples {

/// Overwrites a little-endian field.
inline void put(std::string& bytes, std::size_t offset, std::size_t width, std::uint64_t value) {
  for (std::size_t i = 0; i < width; ++i) bytes.at(offset + i) = static_cast<char>(value >> (8 * i));
}

inline std::string number(std::size_t width, std::uint64_t value) {
  std::string bytes(width, '\0');
  put(bytes, 0, width, value);
  return bytes;
}

struct SampleSection {
  std::string name;
  std::string content;
  std::uint64_t type = 1;
  std::uint64_t link = 0;  ///< sections are numbered from 1
};

/// An ELF64 file with these sections, which the loader would map. Its section table is at its end.
inline std::string elf_file(std::vector<SampleSection> sections, unsigned machine = machine_x86_64) {
  std::string names(1, '\0');
  sections.push_back({".shstrtab", "", 3});
  for (const SampleSection& section : sections) names += section.name + '\0';
  sections.back().content = names;

  std::string file = "\177ELF\2\1" + std::string(58, '\0');
  std::string table(64, '\0');
  for (const SampleSection& section : sections) {
    table += number(4, names.find('\0' + section.name + '\0') + 1) + number(4, section.type) + number(8, 2) +
             number(8, 0) + number(8, file.size()) + number(8, section.content.size()) +
             number(4, section.link) + std::string(20, '\0');
    file += section.content;
  }
  put(file, 18, 2, machine);
  put(file, 40, 8, file.size());
  put(file, 60, 2, sections.size() + 1);
  put(file, 62, 2, sections.size());
  return file + table;
}

/// An entry of a fat binary. `kind` is 1 for PTX, and 2 for a cubin.
inline std::string entry(int kind, int architecture, const std::string& payload, std::uint64_t flags = 0) {
  std::string header(64, '\0');
  put(header, 0, 2, static_cast<std::uint64_t>(kind));
  put(header, 4, 4, header.size());
  put(header, 8, 8, payload.size());
  put(header, 28, 4, static_cast<std::uint64_t>(architecture));
  put(header, 40, 8, flags);
  return header + payload;
}

inline std::string cubin_entry(int architecture, std::uint64_t flags = 0) {
  return entry(2, architecture, elf_file({{".text.kernel", "code"}}, machine_cuda), flags);
}

inline std::string fatbin(const std::string& entries) {
  return number(8, 0x00100001BA55ED50) + number(8, entries.size()) + entries;
}

inline std::optional<std::vector<Binary>> inspect(std::string_view bytes, const Inspection& inspection = {}) {
  Source source(bytes);
  return inspect_file(Reader(source), "sample", inspection, [](double /*share*/) {});
}

/// Throws std::out_of_range if the bytes hold no binary.
inline Binary first_binary(std::string_view bytes, const Inspection& inspection = {}) {
  return inspect(bytes, inspection).value_or(std::vector<Binary>()).at(0);
}

/// The cause of the InputError that `function` throws; empty if it throws none.
template <class Function>
std::string refusal_of(const Function& function) {
  try {
    static_cast<void>(function());
  } catch (const InputError& error) {
    return error.cause();
  }
  return "";
}

inline std::string why_refused(std::string_view bytes) {
  return refusal_of([&] { return inspect(bytes); });
}

}  // namespace gpudibs::binary::samples
