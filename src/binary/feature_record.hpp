#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "binary/reader.hpp"
#include "gpudibs/features.hpp"

// What <gpudibs/build_features.hpp> puts in a binary.
namespace gpudibs::binary {

struct FeatureRecord {
  std::map<std::string, Feature> features{};
  std::optional<std::string> reason{};  ///< why the build plan chose CUDA or the CPU
  std::optional<std::string> torch{};   ///< the version whose headers it was compiled with

  /// A feature is on if it is on in either.
  void merge(const FeatureRecord& other);
};

FeatureRecord parse_feature_lines(std::string_view lines);

/// Merges the records that can be found in `bytes`.
void search_feature_records(std::optional<FeatureRecord>& record, const Reader& bytes);

}  // namespace gpudibs::binary
