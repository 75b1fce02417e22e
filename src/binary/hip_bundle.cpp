#include "binary/hip_bundle.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "binary/inflate.hpp"
#include "gpudibs/units.hpp"
#include "platform/library.hpp"

namespace gpudibs::binary {
namespace {

constexpr std::string_view plain_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view packed_magic = "CCOB";
constexpr std::string_view a_bundle = "an AMD code bundle";
constexpr std::uint64_t most_targets = 256;

/// Reads a bundle's table of entries into `bundle`, and returns the size of the whole bundle.
Offset read_table(Bundle& bundle, const Reader& bytes) {
  if (!bytes.starts_with(plain_magic)) throw damaged("an AMD code bundle has no signature");
  const std::uint64_t count = field(bytes.bytes(plain_magic.size(), 8, a_bundle), 0, 8);
  if (count > most_targets) throw damaged("an AMD code bundle has too many entries");
  Offset at = plain_magic.size() + 8;
  Offset end = 0;
  for (std::uint64_t entry = 0; entry < count; ++entry) {
    const std::string_view header = bytes.bytes(at, 24, a_bundle);
    end = std::max(end, field(header, 0, 8) + field(header, 8, 8));
    // An id is a kind, a triple and a target, as in `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+`.
    const std::string_view id = bytes.bytes(at + 24, field(header, 16, 8), a_bundle);
    const std::size_t start = std::min(id.find("-gfx"), id.find("-amdgcnspirv"));
    if (start != std::string_view::npos) bundle.targets.insert(text::printable(id.substr(start + 1, 64)));
    at += 24 + id.size();
  }
  return std::max(at, end);
}

/// As `read_table`, for a compressed bundle, of which only the start is unpacked.
Offset read_packed(Bundle& bundle, const Reader& bytes) {
  const std::string header(bytes.bytes(0, 32, a_bundle));
  const std::uint64_t version = field(header, 4, 2);
  const std::uint64_t method = field(header, 6, 2);
  if (version < 1 || version > 3 || method > 1) {
    bundle.doubt = text::format("it is compressed in a newer form (version {}, method {})", version, method);
    return bytes.size();
  }
  const std::size_t width = version == 3 ? 8 : 4;
  const std::size_t plain_size_at = version == 1 ? 8 : 8 + width;
  const Offset start = plain_size_at + width + 8;
  // Version 1 does not record its size, so it is taken to reach to the next bundle.
  const Offset size =
      version == 1 ? bytes.find(header.substr(0, 8), start).value_or(bytes.size()) : field(header, 8, width);
  const Reader packed = bytes.part(start, size - start, a_bundle);
  try {
    const std::string table = decompress_start(packed, method == 0 ? Stream::zlib : Stream::zstd,
                                               std::min<Offset>(field(header, plain_size_at, width), 32_KiB));
    Source source(table);
    read_table(bundle, Reader(source));
  } catch (const platform::MissingLibrary& error) {
    bundle.doubt = error.cause();
  }
  return size;
}

}  // namespace

void read_bundles(Bundles& bundles, const Reader& section) {
  for (Offset at = 0; at < section.size();) {
    const std::string_view window = section.read_up_to(at, 1);
    if (const std::size_t padding = std::min(window.find_first_not_of('\0'), window.size()); padding > 0) {
      at += padding;
      continue;
    }
    const Reader rest = section.part(at, section.size() - at, a_bundle);
    Bundle bundle;
    Offset size = rest.size();
    if (rest.starts_with(plain_magic)) {
      size = read_table(bundle, rest);
    } else if (rest.starts_with(packed_magic)) {
      size = read_packed(bundle, rest);
    } else {
      bundle.doubt = "its form is not known";
    }
    at += rest.part(0, size, a_bundle).size();
    if (bundle != Bundle()) ++bundles[bundle];
  }
}

}  // namespace gpudibs::binary
