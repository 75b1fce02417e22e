// The features that a binary was compiled with, from gpudibs's ELF note in it, or else from what it links.

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "binary/target.hpp"
#include "features/catalogue.hpp"
#include "platform/installed.hpp"
#include "platform/path.hpp"

namespace gpudibs {
namespace {

using binary::Binary;

std::optional<std::string> evidence_in(const Binary& file, const KnownFeature& known) {
  if (known.kind == FeatureKind::cpu) {
    if (file.machine == binary::machine_x86_64 && (known.keys == "sse" || known.keys == "sse2"))
      return "all x86-64 code may use it";
    if (file.machine == binary::machine_aarch64 && known.keys == "asimd")
      return "all 64-bit Arm code may use it";
    return std::nullopt;
  }
  const bool has_kernels = std::ranges::any_of(
      file.units, [](const auto& unit) { return !unit.first.empty && unit.first.doubt.empty(); });
  if (known.name == "CUDA" && has_kernels) return "it holds CUDA kernels";
  for (const std::string& library : file.needed) {
    // A BLAS may provide LAPACK, but linking it does not show that LAPACK is used.
    const std::string_view stems = known.name == "LAPACK" ? "liblapack" : known.keys;
    if (std::ranges::any_of(text::words(stems),
                            [&](std::string_view stem) { return platform::is_library_named(library, stem); }))
      return "it needs " + library;
  }
  for (const std::string& marker : marks_in(known.markers)) {
    if (file.markers.contains(marker)) return text::format("it names {}", marker);
  }
  for (const std::string& mark : marks_in(known.texts)) {
    if (file.texts.contains(mark)) return text::format("it holds the text {}", mark);
  }
  return std::nullopt;
}

/// A feature of which the files show nothing, and which no record names.
Feature unseen(const std::vector<Binary>& files, const KnownFeature& known) {
  const auto off = [&](const char* why) { return Feature{std::string(known.name), false, why}; };
  const auto unknown = [&](const std::string& why) {
    return Feature{std::string(known.name), false, "can't be known: " + why, true};
  };
  const bool all_have_records =
      std::ranges::all_of(files, [](const Binary& file) { return file.record.has_value(); });
  if (known.kind == FeatureKind::gpu) return off("it describes a machine, not a build");
  if (known.kind == FeatureKind::cpu || known.kind == FeatureKind::build)
    return all_have_records ? off("not in its feature record") : unknown("it has no feature record");
  if (std::ranges::count(files, 0U, &Binary::machine) > 0)
    return unknown("only ELF files are searched for it");
  if (known.name == "METAL" || known.name == "BLAS_APPLE") return off("only a binary for macOS has it");
  if (known.texts.empty())
    return unknown("nothing shows it, but a copy that is linked in need leave no mark");
  return off("inferred: it neither needs that library, nor has its marks");
}

Feature feature_in(const std::vector<Binary>& files, const std::optional<binary::FeatureRecord>& record,
                   const KnownFeature& known) {
  Feature feature = unseen(files, known);
  const bool recorded = record && record->features.contains(feature.name);
  // A record speaks only for its own file, so it can't turn off a feature that is unknown for the others.
  if (recorded && (record->features.at(feature.name).enabled || !feature.unknown || files.size() == 1))
    feature = record->features.at(feature.name);
  if (known.name == "CUDA" && record && record->reason) feature.detail = *record->reason;
  if (feature.enabled || (recorded && known.kind == FeatureKind::cpu && !feature.unknown)) return feature;
  for (const Binary& file : files) {
    if (const std::optional<std::string> evidence = evidence_in(file, known)) {
      return {feature.name, true,
              files.size() == 1
                  ? "inferred: " + *evidence
                  : text::format("inferred from {}: {}", platform::base_name(file.name), *evidence)};
    }
  }
  return feature;
}

}  // namespace

std::vector<Feature> feature_list_of(const std::string& target, const Options& options) {
  binary::Inspection inspection;
  for (const KnownFeature& known : known_features()) {
    for (const std::string& marker : marks_in(known.markers)) inspection.markers.push_back(marker);
    for (const std::string& mark : marks_in(known.texts)) inspection.texts.push_back(mark);
  }
  const binary::Target found = binary::read_target(target, inspection, options);
  if (!found.warnings.empty()) throw InputError(found.warnings.front());
  const std::vector<Binary>& files = found.files;
  if (files.empty()) throw InputError(text::printable(target) + " holds no compiled code");
  std::optional<binary::FeatureRecord> record = binary::merged_record(files);

  std::vector<Feature> features;
  for (const KnownFeature& known : known_features()) features.push_back(feature_in(files, record, known));
  if (!record) return features;
  for (const KnownFeature& known : known_features()) record->features.erase(std::string(known.name));
  for (const auto& [name, own] : record->features) features.push_back(own);
  return features;
}

}  // namespace gpudibs
