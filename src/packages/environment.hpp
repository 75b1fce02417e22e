#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "packages/distribution.hpp"
#include "platform/python.hpp"

namespace gpudibs::packages {

using Distributions = std::vector<const Distribution*>;

/// A file, and an installed Python package that lists it among its files.
struct Listing {
  const Distribution* distribution;
  const RecordedFile* file;
};

/// How a folder comes to be among those in which Python looks for modules.
enum class Source : std::uint8_t { environment, current_folder, python_path, user_site };

/// The packages that one Python interpreter can import, and what pip or conda recorded of them.
class PythonEnvironment {
 public:
  explicit PythonEnvironment(platform::Python python);
  PythonEnvironment(const PythonEnvironment&) = delete;
  PythonEnvironment& operator=(const PythonEnvironment&) = delete;
  ~PythonEnvironment() = default;

  [[nodiscard]] const platform::Python& python() const { return python_; }
  [[nodiscard]] const std::vector<Distribution>& distributions() const { return distributions_; }

  /// Python's version as the file names of extension modules have it: `311` for 3.11.
  [[nodiscard]] std::string python_tag() const;

  /// A message for each installed package whose list of files is damaged.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// The installed package with this name, spelt as by `normalise`. Null if there is none.
  [[nodiscard]] const Distribution* find(std::string_view name) const;

  /// As `find`, but another build of the package will do, such as `onnxruntime-gpu` for `onnxruntime`.
  [[nodiscard]] const Distribution* find_any_build(std::string_view name) const;

  /// The conda package that installed a Python package of the same name, even if pip has since replaced it.
  [[nodiscard]] const Distribution* conda_package_of(const Distribution& distribution) const;

  /// The shared libraries with this file name that installed packages list, even if since deleted.
  [[nodiscard]] std::vector<Listing> libraries_named(std::string_view name) const;

  /// The Python files and shared libraries that a distribution lists, even if since deleted.
  [[nodiscard]] const std::vector<RecordedFile>& files_of(const Distribution& distribution) const;

  /// Each installed package that lists the library or Python file at `path`. One may have overwritten
  /// another's copy, so the package whose copy is on disk comes first.
  [[nodiscard]] std::vector<Listing> listings_of(const std::string& path) const;
  [[nodiscard]] const Distribution* owner_of(const std::string& path) const;

  /// Of the folders in which Python looks, the innermost that holds `path`.
  [[nodiscard]] std::optional<std::string> folder_that_holds(const std::string& path) const;

  /// The top-level module that a file is part of. Empty if the file is in none of Python's folders.
  [[nodiscard]] std::string module_of(const std::string& path) const;

  [[nodiscard]] Source source_of(const std::string& folder) const;

  /// The folder of a top-level package.
  [[nodiscard]] std::optional<std::string> folder_of(std::string_view module) const;

  /// The text of a file in a top-level package's folder. Empty if there is no such file.
  [[nodiscard]] std::string read(std::string_view module, const char* file) const;

  /// A path as messages show it: relative to `site-packages` if it is in there.
  [[nodiscard]] std::string show(const std::string& path) const;

  /// Where a folder on Python's path comes from, in words. Empty for a folder of the environment itself.
  [[nodiscard]] std::string describe_source(const std::string& folder) const;

  /// A package's name and version, and where it comes from if that may surprise.
  [[nodiscard]] std::string describe(const Distribution& distribution) const;

 private:
  platform::Python python_;
  std::vector<std::string> warnings_;
  std::vector<Distribution> distributions_;
  std::map<std::string_view, const Distribution*> by_name_;
  std::map<std::string_view, const Distribution*> by_plain_name_;  // the name without `-gpu` and the like
  std::map<std::string, Source> sources_;                          // by the folder's real path
  std::multimap<std::string_view, Listing> libraries_;             // by file name
  mutable std::map<const Distribution*, std::vector<RecordedFile>> files_;  // read on first use
};

}  // namespace gpudibs::packages
