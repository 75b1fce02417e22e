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
  for (const std::string_view marker : text::words(known.markers)) {
    if (file.markers.contains(std::string(marker))) return text::format("it names {}", marker);
  }
  return std::nullopt;
}

std::string_view why_not_shown(const KnownFeature& known, bool has_record) {
  if (known.kind == FeatureKind::gpu) return "it describes a machine, not a build";
  if (has_record) return "not in its feature record, and nothing shows it";
  if (known.kind == FeatureKind::cpu || known.kind == FeatureKind::build)
    return "can't be known: it has no feature record";
  return "inferred: nothing shows it, but a copy that is linked in or loaded later can't be known";
}

Feature feature_in(const std::vector<Binary>& files, const std::optional<binary::FeatureRecord>& record,
                   const KnownFeature& known) {
  Feature feature{std::string(known.name), false, std::string(why_not_shown(known, record.has_value()))};
  const bool recorded = record && record->features.contains(feature.name);
  if (recorded) feature = record->features.at(feature.name);
  if (known.name == "CUDA" && record && record->reason) feature.detail = *record->reason;
  if (feature.enabled || (recorded && known.kind == FeatureKind::cpu)) return feature;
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
    for (const std::string_view marker : text::words(known.markers)) inspection.markers.push_back(marker);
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
