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
  Offset size = 0;
  std::string path{};  ///< empty for a member of a wheel
  std::string soname{};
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

/// The binaries in a file or a folder. Throws InputError.
std::vector<Binary> inspect_path(const std::string& path, const Inspection& inspection,
                                 const Options& options);

/// The binaries among an installed package's files and folders. One that can't be read adds a warning.
std::vector<Binary> inspect_installed(const std::vector<std::string>& paths, const Inspection& inspection,
                                      const Options& options, std::vector<std::string>& warnings);

/// The files among these, and in these folders, that are named as shared libraries are. None is read.
std::vector<std::string> shared_libraries_in(const std::vector<std::string>& paths);

}  // namespace gpudibs::binary
