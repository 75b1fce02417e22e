#include "binary/feature_record.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/build_features.hpp"

namespace gpudibs::binary {
namespace {

constexpr std::string_view note_owner{"gpudibs\0", 8};
constexpr std::size_t note_header_size = 12;
constexpr Offset largest_record = 64_KiB;

Feature feature_from(std::string name, const std::string& value) {
  const bool on = gpudibs_detail_is_on((value + '\n').c_str());
  std::string detail = "compiled in";
  if (on && value.size() > 1 && value != "true") detail += ": " + value;
  if (!on)
    detail = value == "0" || value == "false" ? "not compiled in"
                                              : "not compiled in: " + value + " was not defined";
  return {std::move(name), on, std::move(detail)};
}

}  // namespace

void merge_into(std::optional<FeatureRecord>& record, const FeatureRecord& other) {
  FeatureRecord& merged = record ? *record : record.emplace();
  for (const auto& [name, feature] : other.features) {
    if (Feature& own = merged.features[name]; !own.enabled) own = feature;
  }
  if (!merged.reason) merged.reason = other.reason;
  if (!merged.torch) merged.torch = other.torch;
}

FeatureRecord parse_feature_lines(std::string_view lines) {
  FeatureRecord record;
  for (std::string_view line : text::words(lines, "\n")) {
    if (line.starts_with("reason: ")) {
      record.reason = text::printable(line.substr(8));
    } else if (line.starts_with("torch: ")) {
      record.torch = text::printable(line.substr(7));
    } else if (text::contains(line, "=")) {
      const std::string name = text::upper(text::printable(text::take_until(line, '=')));
      record.features[name] = feature_from(name, text::printable(line));
    }
  }
  return record;
}

void search_feature_records(std::optional<FeatureRecord>& record, const Reader& bytes) {
  for (Offset at = note_header_size; const std::optional<Offset> owner = bytes.find(note_owner, at);) {
    const std::string_view header =
        bytes.bytes(*owner - note_header_size, note_header_size, "a feature record");
    const Offset size = field(header, 4, 4);
    const std::uint64_t version = field(header, 8, 4);
    at = *owner + note_owner.size();
    if (field(header, 0, 4) != note_owner.size() || size > largest_record) continue;
    if (version != 1)
      throw InputError(text::format("its feature record has version {}, and this gpudibs reads 1", version),
                       "Upgrade gpudibs");
    std::string_view lines = bytes.bytes(at, size, "a feature record");
    merge_into(record, parse_feature_lines(text::take_until(lines, '\0')));
    at += size;
  }
}

}  // namespace gpudibs::binary
