#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpudibs {

/// What must be examined to tell whether a feature is usable: `build` means how gpudibs itself was compiled.
enum class FeatureKind : std::uint8_t { vendor, library, cpu, build, gpu };

struct KnownFeature {
  std::string_view name;
  FeatureKind kind;
  std::string_view keys{};     ///< its libraries' names without `.so`, or its flag in /proc/cpuinfo
  std::string_view markers{};  ///< dynamic symbols or section names that show it in a binary
  /// Texts that are in any binary into which the library is linked, even if that is stripped. Without them, a
  /// feature of which a binary shows nothing is unknown.
  std::string_view texts{};
};

/// All features, in the order in which they are listed to users. docs/features.md gives their meanings.
std::span<const KnownFeature> known_features();

/// The entries of a feature's `markers` or `texts`, without their `~`. That is there so that a binary which
/// holds this table does not seem to have every feature.
std::vector<std::string> marks_in(std::string_view list);

}  // namespace gpudibs
