#include "binary/inspect.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "binary/containers.hpp"
#include "binary/dynamic.hpp"
#include "packages/distribution.hpp"

namespace gpudibs::binary {
namespace {

void search_for(std::set<std::string>& found, const Reader& bytes, const std::vector<std::string>& wanted) {
  constexpr std::size_t overlap = 64;
  for (Offset at = 0; !wanted.empty() && at < bytes.size();) {
    const std::string_view window = bytes.read_up_to(at, 16_KiB);
    for (const std::string& one : wanted) {
      if (text::find(window, one) != std::string_view::npos) found.emplace(one);
    }
    at += at + window.size() == bytes.size() ? window.size() : window.size() - overlap;
  }
}

/// Each relocatable CUDA object calls a function that only the device link defines.
bool lacks_device_link(const Elf& elf) {
  bool lacks = false;
  for_each_symbol(elf, [&](const Symbol& symbol) {
    lacks = lacks || (!symbol.defined && symbol.name.starts_with("__cudaRegisterLinkedBinary"));
  });
  return lacks;
}

/// Searches a whole file for GPU code and feature records: for Mach-O, PE, and ELF with no usable sections.
void search_whole(Binary& binary, const Reader& file) {
  search_units(binary.units, file);
  search_feature_records(binary.record, file);
}

void inspect_section(Binary& binary, const Elf& elf, const Section& section, const Inspection& inspection) {
  if (section.name == ".nv_fatbin") {
    read_units(binary.units, elf.content(section), Placing::fatbin);
  } else if (section.name == "__nv_relfatbin") {
    read_units(binary.units, elf.content(section), Placing::prelink);
    binary.lacks_device_link =
        binary.lacks_device_link || (elf.find(".dynsym") != nullptr && lacks_device_link(elf));
  } else if (section.name == ".hip_fatbin") {
    read_bundles(binary.bundles, elf.content(section));
  } else if (section.name.starts_with(".note")) {  // a linker script may merge notes
    search_feature_records(binary.record, elf.content(section));
  } else if (section.name == ".dynstr" || section.name == ".shstrtab") {
    search_for(binary.markers, elf.content(section), inspection.markers);
  } else if (section.is_data()) {
    search_units(binary.units, elf.content(section));
    if (text::contains(section.name, "rodata"))
      search_for(binary.texts, elf.content(section), inspection.texts);
  }
}

void inspect_elf(Binary& binary, const Reader& file, const Inspection& inspection) {
  const Elf elf = read_elf(file);
  if (elf.machine == machine_cuda) {
    ++binary.units[unit_of_cubin(elf)];
    return;
  }
  binary.machine = elf.machine;
  if (elf.sections.empty()) {
    search_whole(binary, file);
    search_for(binary.markers, file, inspection.markers);
    search_for(binary.texts, file, inspection.texts);
  }
  const Dynamic dynamic = read_dynamic(elf);
  for (const std::string& library : dynamic.needed) binary.needed.push_back(text::printable(library));
  binary.soname = text::printable(dynamic.soname);

  constexpr std::uint64_t no_bits = 8;
  std::vector<Section> sections = elf.sections;
  std::erase_if(sections, [](const Section& section) {
    return section.type == 0 || section.type == no_bits || section.size == 0;
  });
  std::ranges::stable_sort(sections, {}, &Section::offset);
  Offset end = 0;
  for (const Section& section : sections) {
    if (section.offset < end) continue;  // overlapping sections would make us read the same bytes without end
    end = section.offset + elf.content(section).size();
    inspect_section(binary, elf, section, inspection);
  }
}

bool is_foreign(const Reader& file) {
  if (is_elf(file) || file.starts_with("\xCF\xFA\xED\xFE") || file.starts_with("\xCA\xFE\xBA\xBE"))
    return true;
  return file.starts_with("MZ") && file.holds(0, 64) &&
         file.read_up_to(field(file.read_up_to(0, 64), 60, 4), 4).starts_with({"PE\0\0", 4});
}

bool inspect_object(Binary& binary, const Reader& file, const Inspection& inspection) {
  if (is_elf64(file)) {
    inspect_elf(binary, file, inspection);
  } else if (is_fatbin(file)) {
    read_units(binary.units, file, Placing::fatbin);
  } else if (is_foreign(file)) {
    std::ignore = file.part(0, 52, "its header");
    search_whole(binary, file);
  } else {
    return false;
  }
  return true;
}

std::optional<Binary> inspect_binary(const Reader& file, const std::string& name,
                                     const Inspection& inspection) {
  Binary binary{name, file.size()};
  if (is_archive(file)) {
    for_each_in_archive(file, [&](const std::string& /*member*/, Reader content) {
      inspect_object(binary, content, inspection);
    });
  } else if (!inspect_object(binary, file, inspection)) {
    return std::nullopt;
  }
  std::ignore = file.read_up_to(file.size() - 1, 1);  // reading a zip member's last byte checks its CRC
  return binary;
}

}  // namespace

std::optional<FeatureRecord> merged_record(const std::vector<Binary>& binaries) {
  std::optional<FeatureRecord> merged;
  for (const Binary& binary : binaries) {
    if (binary.record) merge_into(merged, *binary.record);
  }
  return merged;
}

std::optional<std::vector<Binary>> inspect_file(const Reader& file, const std::string& name,
                                                const Inspection& inspection,
                                                const std::function<void(double)>& progress) {
  std::vector<Binary> binaries;
  const auto add = [&](const std::string& member, Reader content) {
    if (std::optional<Binary> binary = inspect_binary(content, member, inspection))
      binaries.push_back(std::move(*binary));
  };
  if (is_zip(file)) {
    for_each_in_zip(
        file, [](std::string_view member) { return !packages::is_surely_not_binary(member); }, add, progress);
    return binaries;
  }
  add(name, file);
  return binaries.empty() ? std::nullopt : std::optional(std::move(binaries));
}

}  // namespace gpudibs::binary
