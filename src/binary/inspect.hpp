#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "binary/fatbin.hpp"
#include "binary/feature_record.hpp"

namespace gpudibs::binary {

/// What one library, program or object was built for. The members of a static library count as one file.
struct Binary {
  std::string name{};
  unsigned machine = 0;  ///< ELF's; 0 for other formats
  std::vector<std::string> needed{};
  std::set<std::string> markers{};  ///< the marks asked for that its dynamic symbols or section names have
  std::optional<FeatureRecord> record{};
  Units units{};
};

/// What to look for besides GPU code, dependencies and feature records.
struct Inspection {
  std::vector<std::string_view> markers{};
};

/// Nothing if none has a feature record.
std::optional<FeatureRecord> merged_record(const std::vector<Binary>& binaries);

/// The binaries in a file, which can be a zip. Nothing if it is no kind of binary.
std::optional<std::vector<Binary>> inspect_file(const Reader& file, const std::string& name,
                                                const Inspection& inspection,
                                                const std::function<void(double)>& progress);

/// Whether a file in a folder or a wheel can be skipped unread.
bool is_surely_not_binary(std::string_view name);

/// The binaries in a file, a folder, or an installed Python package. Throws InputError.
std::vector<Binary> inspect(const std::string& target, const Inspection& inspection, const Options& options);

}  // namespace gpudibs::binary
