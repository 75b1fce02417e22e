#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "binary/fatbin.hpp"
#include "binary/feature_record.hpp"
#include "binary/hip_bundle.hpp"

namespace gpudibs::binary {

/// What one library, program or object was built for. The members of a static library count as one file.
struct Binary {
  std::string name{};
  Offset size = 0;
  std::string path{};  ///< the file on disk; empty for a member of a wheel
  std::string soname{};
  unsigned machine = 0;  ///< ELF's number for the CPU type; 0 for other formats
  std::vector<std::string> needed{};
  /// Those of the strings in `Inspection::markers` that occur in the binary's symbol or section names.
  std::set<std::string> markers{};
  std::optional<FeatureRecord> record{};
  Units units{};
  Bundles bundles{};
  std::set<std::string> texts{};   ///< those of `Inspection::texts` that occur in the binary's data
  bool lacks_device_link = false;  ///< it is a library of relocatable CUDA code, which nvcc never linked
};

/// Strings to look for in a binary, besides what is always read from it.
struct Inspection {
  std::vector<std::string> markers{};  ///< in the names of its symbols and sections
  std::vector<std::string> texts{};    ///< in its constant data
};

/// The build features that gpudibs embedded in these binaries, merged. Nothing if no binary has any.
std::optional<FeatureRecord> merged_record(const std::vector<Binary>& binaries);

/// Inspects a binary file, or each binary in a zip. Nothing if the file is neither.
std::optional<std::vector<Binary>> inspect_file(const Reader& file, const std::string& name,
                                                const Inspection& inspection,
                                                const std::function<void(double)>& progress);

/// Inspects the binaries in a file or a folder. Throws InputError.
std::vector<Binary> inspect_path(const std::string& path, const Inspection& inspection,
                                 const Options& options);

/// Inspects the binaries among an installed package's files and folders. An unreadable file adds a warning.
std::vector<Binary> inspect_installed(const std::vector<std::string>& paths, const Inspection& inspection,
                                      const Options& options, std::vector<std::string>& warnings);

/// The files in or under `paths` that have the name of a shared library. No file is opened.
std::vector<std::string> shared_libraries_in(const std::vector<std::string>& paths);

}  // namespace gpudibs::binary
