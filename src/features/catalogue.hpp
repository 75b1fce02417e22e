#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace gpudibs {

/// What decides a feature for this process.
enum class FeatureKind : std::uint8_t { vendor, library, cpu, build, gpu };

struct KnownFeature {
  std::string_view name;
  FeatureKind kind;
  std::string_view keys{};     ///< the stems of its libraries, or Linux's flag for the CPU
  std::string_view markers{};  ///< what dynamic symbols or section names give it away in a binary
};

/// In the order of every feature list. docs/features.md gives the meanings.
std::span<const KnownFeature> known_features();

}  // namespace gpudibs
