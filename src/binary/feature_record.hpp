#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "binary/reader.hpp"
#include "gpudibs/features.hpp"

// Reads the record of build features that <gpudibs/build_features.hpp> puts in a binary.
namespace gpudibs::binary {

struct FeatureRecord {
  std::map<std::string, Feature> features{};
  std::optional<std::string> reason{};  ///< why the build plan chose CUDA or the CPU
  std::optional<std::string> torch{};   ///< the version of torch whose headers the binary was compiled with

  /// Adds another record to this one. A feature is enabled if either record has it enabled.
  void merge(const FeatureRecord& other);
};

FeatureRecord parse_feature_lines(std::string_view lines);

/// Searches `bytes` for feature records, and merges each into `record`.
void search_feature_records(std::optional<FeatureRecord>& record, const Reader& bytes);

}  // namespace gpudibs::binary
