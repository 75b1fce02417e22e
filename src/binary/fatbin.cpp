#include "binary/fatbin.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "binary/inflate.hpp"
#include "cuda/architecture.hpp"
#include "platform/library.hpp"

namespace gpudibs::binary {
namespace {

constexpr std::string_view fatbin_magic{"\x50\xED\x55\xBA\x01\x00\x10\x00", 8};
constexpr Offset unit_header_size = 16;
constexpr Offset entry_header_size = 64;
constexpr Offset largest_stub = 8_KiB;
constexpr std::size_t most_images = 4096;
// `search_units` gives up after this many signatures that start no fat binary, as each can cost a full scan.
constexpr int most_false_starts = 64;

struct Entry {
  std::optional<Image> image;
  Reader payload;
  Compression compression;
  Offset plain_size;
  bool new_abi;
};

/// Reads the entry of a fat binary at offset `at`, and moves `at` to the next entry.
Entry read_entry(const Reader& entries, Offset& at) {
  const std::string_view header = entries.bytes(at, entry_header_size, "an entry of a fat binary");
  const Offset header_size = field(header, 4, 4);
  const Offset size = field(header, 8, 8);
  const std::uint64_t flags = field(header, 40, 8);
  if (header_size < entry_header_size) throw damaged("an entry of a fat binary has a bad header");
  Entry entry{std::nullopt, entries.part(at + header_size, size, "an entry of a fat binary"),
              Compression::none, size, field(header, 24, 2) >= 8};
  at += header_size + size;

  if ((flags & 0xA000U) != 0) {
    entry.compression = (flags & 0x8000U) != 0 ? Compression::zstd : Compression::lz4;
    entry.payload = entry.payload.part(0, std::min(size, field(header, 16, 4)), "an entry of a fat binary");
    entry.plain_size = field(header, 56, 8);
  }
  Image image{.architecture = {capability_of(static_cast<int>(field(header, 28, 2)))},
              .zstd = entry.compression == Compression::zstd};
  if ((flags & 0x100000U) != 0) image.architecture.scope = Architecture::Scope::exact;
  if ((flags & 0x200000U) != 0) image.architecture.scope = Architecture::Scope::family;
  switch (field(header, 0, 2)) {
    case 1:
      image.kind = ImageKind::ptx;
      image.ptx_version = static_cast<int>((field(header, 26, 2) * 10) + field(header, 24, 2));
      break;
    case 2: break;
    case 8: image.kind = ImageKind::lto; break;
    default: return entry;
  }
  entry.image = image;
  return entry;
}

bool has_kernels(const Elf& cubin) {
  return std::ranges::any_of(cubin.sections,
                             [](const Section& section) { return section.name.starts_with(".text."); });
}

int toolkit_of(const Elf& cubin) {
  if (cubin.abi_version < 8)
    return cubin.version >= 100 && cubin.version < 130 ? static_cast<int>(cubin.version / 10) : 0;
  const Section* note = cubin.find(".note.nv.tkinfo");
  if (note == nullptr) return 0;
  const std::string_view info = cubin.content(*note).read_up_to(0, 1_KiB).substr(0, 1_KiB);
  return text::to_integer(text::line_after(info, "release ").substr(0, 2)).value_or(0);
}

/// Whether a cubin of the new ABI is for an `a` target, such as sm_90a. An entry of `.nv.compat` is a format
/// byte, an attribute byte, and a 16-bit value, which in format 4 is the size of the data that follows.
bool is_for_one_gpu(const Elf& cubin) {
  const Section* section = cubin.find(".nv.compat");
  if (section == nullptr) return false;
  const Reader entries = cubin.content(*section);
  for (Offset at = 0; entries.holds(at, 4);) {
    const std::string_view entry = entries.bytes(at, 4, "a cubin's attribute");
    if (entry.starts_with("\x02\x09")) return entry[2] != 0;
    at += 4 + (entry[0] == 4 ? field(entry, 2, 2) : 0);
  }
  return false;
}

/// Whether the cubin in `entry` may be a stub with no kernels; false if it has kernels or is damaged. Notes
/// in `unit` which CUDA toolkit built the cubin, or why the cubin can't be decompressed.
bool may_be_stub(Unit& unit, const Entry& entry) {
  const bool small = entry.plain_size <= largest_stub && entry.payload.size() <= largest_stub;
  if (!small && entry.compression != Compression::none) return false;
  try {
    if (!small) {
      if (unit.toolkit == 0 && is_elf64(entry.payload)) unit.toolkit = toolkit_of(read_elf(entry.payload));
      return false;
    }
    const std::string plain = decompress(entry.payload.bytes(0, entry.payload.size(), "a cubin"),
                                         entry.compression, entry.plain_size);
    Source source(plain);
    if (!is_elf64(Reader(source))) return false;
    const Elf cubin = read_elf(Reader(source));
    unit.toolkit = std::max(unit.toolkit, toolkit_of(cubin));
    return !has_kernels(cubin);
  } catch (const platform::MissingLibrary& error) {
    unit.doubt = error.cause();
    return true;
  } catch (const InputError&) {
    return false;  // only the driver can tell whether a cubin that we can't parse would load
  }
}

Unit read_unit(const Reader& entries, Placing placing) {
  Unit unit{.placing = placing, .empty = true};
  Capability newest_cubin;
  Capability newest_source;
  for (Offset at = 0; at < entries.size();) {
    const Entry entry = read_entry(entries, at);
    if (!entry.image) continue;
    if (unit.images.size() == most_images) throw damaged("a fat binary has too many entries");
    const Image& image = unit.images.emplace_back(*entry.image);
    const Capability capability = image.architecture.capability;
    const bool is_cubin = image.kind == ImageKind::cubin;
    Capability& newest = is_cubin ? newest_cubin : newest_source;
    newest = std::max(newest, capability);
    // PTX 7 came with CUDA 11. A new-ABI cubin for a capability below 10 can only come from CUDA 13 or later.
    if (image.ptx_version >= 70) unit.toolkit = std::max(unit.toolkit, (image.ptx_version / 10) + 4);
    if (is_cubin && entry.new_abi && capability.major < 10) unit.toolkit = std::max(unit.toolkit, 13);
    if (is_cubin && unit.empty) unit.empty = may_be_stub(unit, entry);
  }
  unit.empty = unit.empty && newest_source <= newest_cubin;
  if (!unit.empty) unit.doubt.clear();  // another image has kernels, so the unread cubin does not matter
  if (!unit.doubt.empty()) unit.empty = false;
  return unit;
}

/// Adds the fat binary at offset `at` to `units`, and returns the offset of its end.
Offset add_unit(Units& units, const Reader& bytes, Offset at, Placing placing) {
  const std::string_view header = bytes.bytes(at, unit_header_size, "a fat binary");
  if (!header.starts_with(fatbin_magic)) throw damaged("a fat binary has no signature");
  const Reader entries = bytes.part(at + unit_header_size, field(header, 8, 8), "a fat binary");
  ++units[read_unit(entries, placing)];
  return at + unit_header_size + entries.size();
}

}  // namespace

bool is_fatbin(const Reader& file) {
  return file.starts_with(fatbin_magic);
}

void read_units(Units& units, const Reader& bytes, Placing placing) {
  for (Offset at = 0; at < bytes.size();) {
    const bool padding = bytes.read_up_to(at, 1).front() == '\0';
    at = padding ? at + 1 : add_unit(units, bytes, at, placing);
  }
}

void search_units(Units& units, const Reader& bytes) {
  int false_starts = 0;
  for (auto at = bytes.find(fatbin_magic, 0); at && false_starts < most_false_starts;) {
    Offset next = *at + 1;
    try {
      next = add_unit(units, bytes, *at, Placing::elsewhere);
    } catch (const InputError&) {
      ++false_starts;
    }
    at = bytes.find(fatbin_magic, next);
  }
}

Unit unit_of_cubin(const Elf& cubin) {
  const bool old_abi = cubin.abi_version < 8;
  Image image{
      .architecture = {capability_of(static_cast<int>((old_abi ? cubin.flags : cubin.flags >> 8U) & 0xFFU))}};
  if (old_abi ? (cubin.flags & 0x800U) != 0 : is_for_one_gpu(cubin))
    image.architecture.scope = Architecture::Scope::exact;
  return {{image}, Placing::elsewhere, !has_kernels(cubin), toolkit_of(cubin)};
}

}  // namespace gpudibs::binary
