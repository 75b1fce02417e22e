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
  std::optional<std::string> reason{};  ///< why gpudibs chose to build the binary for CUDA or for the CPU
  std::optional<std::string> torch{};   ///< the version of torch whose headers the binary was compiled with
};

/// Adds `other` to `record`, which is created if absent. A feature is enabled if either has it enabled.
void merge_into(std::optional<FeatureRecord>& record, const FeatureRecord& other);

FeatureRecord parse_feature_lines(std::string_view lines);

/// Searches `bytes` for the lists of build features that gpudibs embeds in binaries, and merges each into
/// `record`.
void search_feature_records(std::optional<FeatureRecord>& record, const Reader& bytes);

}  // namespace gpudibs::binary
