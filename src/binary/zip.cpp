#include <algorithm>

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "binary/containers.hpp"
#include "binary/inflate.hpp"
#include "gpudibs/units.hpp"

namespace gpudibs::binary {
namespace {

constexpr Offset largest_member = 8_GiB;
constexpr std::uint64_t see_zip64 = 0xFFFFFFFF;

struct ZipEntry {
  std::string name;
  bool encrypted;
  std::uint64_t method;
  std::uint32_t crc;
  Offset size, packed_size, header;
};

Reader central_directory(const Reader& zip) {
  constexpr std::size_t end_size = 22;
  const Offset tail_start = zip.size() - std::min<Offset>(zip.size(), end_size + 0xFFFF + 20);
  const std::string tail(zip.bytes(tail_start, zip.size() - tail_start, "the end of the zip"));
  const std::size_t end =
      tail.size() < end_size ? std::string::npos : tail.rfind("PK\5\6", tail.size() - end_size);
  if (end == std::string::npos)
    throw InputError("it is cut off: the zip has no directory at its end", "Download it again");
  if (end < 20 || tail.compare(end - 20, 4, "PK\6\7") != 0)
    return zip.part(field(tail, end + 16, 4), field(tail, end + 12, 4), "the zip's directory");
  const std::string_view zip64 = zip.bytes(field(tail, end - 12, 8), 56, "the zip's directory");
  return zip.part(field(zip64, 48, 8), field(zip64, 40, 8), "the zip's directory");
}

void apply_zip64(ZipEntry& entry, std::string_view extra) {
  while (extra.size() >= 4) {
    std::string_view values = extra.substr(4, field(extra, 2, 2));
    const bool is_zip64 = field(extra, 0, 2) == 1;
    extra.remove_prefix(4 + values.size());
    for (Offset* value : {&entry.size, &entry.packed_size, &entry.header}) {
      if (!is_zip64 || *value != see_zip64 || values.size() < 8) continue;
      *value = field(values, 0, 8);
      values.remove_prefix(8);
    }
  }
}

/// Reads the entry of the zip's directory at offset `at`, and moves `at` to the next entry.
ZipEntry read_zip_entry(const Reader& directory, Offset& at) {
  constexpr std::size_t fixed_size = 46;
  const std::string fixed(directory.bytes(at, fixed_size, "an entry of the zip"));
  if (!fixed.starts_with("PK\1\2")) throw damaged("an entry of the zip's directory has no signature");
  const std::size_t name_size = field(fixed, 28, 2);
  const std::string_view rest =
      directory.bytes(at + fixed_size, name_size + field(fixed, 30, 2), "an entry of the zip");
  ZipEntry entry{text::printable(rest.substr(0, name_size)),
                 (field(fixed, 8, 2) & 1U) != 0,
                 field(fixed, 10, 2),
                 static_cast<std::uint32_t>(field(fixed, 16, 4)),
                 field(fixed, 24, 4),
                 field(fixed, 20, 4),
                 field(fixed, 42, 4)};
  apply_zip64(entry, rest.substr(name_size));
  at += fixed_size + rest.size() + field(fixed, 32, 2);
  return entry;
}

void visit_zip_entry(const Reader& zip, const ZipEntry& entry, const VisitMember& visit,
                     const std::function<void(Offset)>& tick) {
  constexpr std::uint64_t stored = 0;
  constexpr std::uint64_t deflated = 8;
  if (entry.size > largest_member)
    throw InputError(text::format("it inflates to more than {}, the limit", format_size(largest_member)));
  if (entry.encrypted || (entry.method != stored && entry.method != deflated))
    throw InputError("it is encrypted, or packed in a way that wheels are not", "Unpack it first");
  const std::string_view header = zip.bytes(entry.header, 30, "its header");
  if (!header.starts_with("PK\3\4")) throw damaged("its header has no signature");
  const Reader packed = zip.part(entry.header + 30 + field(header, 26, 2) + field(header, 28, 2),
                                 entry.packed_size, "its data");
  if (entry.method == stored) {
    visit(entry.name, packed);
    return;
  }
  Source source = inflated(packed, entry.size, entry.crc, tick);
  visit(entry.name, Reader(source));
}

}  // namespace

void for_each_in_zip(const Reader& zip, const std::function<bool(std::string_view)>& wanted,
                     const VisitMember& visit, const std::function<void(double)>& progress) {
  const Reader directory = central_directory(zip);
  Offset done = 0;
  for (Offset at = 0; at < directory.size();) {
    const ZipEntry entry = read_zip_entry(directory, at);
    if (entry.packed_size > zip.size() - done)
      throw damaged("the zip's entries overlap, or reach past its end");
    const auto tick = [&](Offset inflated_so_far) {
      const double share = static_cast<double>(inflated_so_far) / static_cast<double>(entry.size);
      progress((static_cast<double>(done) + (share * static_cast<double>(entry.packed_size))) /
               static_cast<double>(zip.size()));
    };
    if (entry.size > 0 && wanted(entry.name))
      with_context(text::printable(entry.name), [&] { visit_zip_entry(zip, entry, visit, tick); });
    done += entry.packed_size;
  }
}

}  // namespace gpudibs::binary
