#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "packages/distribution.hpp"
#include "platform/python.hpp"

namespace gpudibs::packages {

using Distributions = std::vector<const Distribution*>;

/// A shared library, as one distribution recorded it.
struct Listing {
  const Distribution* distribution;
  const RecordedFile* file;
};

/// All that is installed for one Python.
class PythonEnvironment {
 public:
  explicit PythonEnvironment(platform::Python python);
  PythonEnvironment(const PythonEnvironment&) = delete;
  PythonEnvironment& operator=(const PythonEnvironment&) = delete;
  ~PythonEnvironment() = default;

  [[nodiscard]] const platform::Python& python() const { return python_; }
  [[nodiscard]] const std::vector<Distribution>& distributions() const { return distributions_; }

  /// About damaged records.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// By its normalised name. Null if it is not installed.
  [[nodiscard]] const Distribution* find(std::string_view name) const;

  /// The shared libraries with this file name, whether they are still there or not.
  [[nodiscard]] std::vector<Listing> libraries_named(std::string_view name) const;

  /// Those that list this library. The one whose copy is there now comes first.
  [[nodiscard]] std::vector<Listing> listings_of(const std::string& path) const;
  [[nodiscard]] const Distribution* owner_of(const std::string& path) const;

  /// These, and then what they require, at any depth, as far as it is installed.
  [[nodiscard]] Distributions with_requirements(Distributions roots, bool extras) const;

  /// The folder of a top-level package.
  [[nodiscard]] std::optional<std::string> folder_of(std::string_view module) const;

  /// A path for a message: from its folder of packages if it is in one.
  [[nodiscard]] std::string show(const std::string& path) const;

  /// A command for this environment, such as `pip install NAME`, with `words` quoted for a shell.
  [[nodiscard]] std::string pip(std::string_view action, const std::vector<std::string>& words) const;

 private:
  platform::Python python_;
  std::vector<std::string> warnings_;
  std::vector<Distribution> distributions_;
  std::multimap<std::string_view, Listing> libraries_;  // by file name
};

/// What the first of these to name an exact version asks of a distribution, or else the first to ask
/// anything.
struct Pin {
  const Distribution* by;
  const Requirement* requirement;

  [[nodiscard]] std::string text() const { return requirement->name + requirement->specifier; }
};
std::optional<Pin> find_pin(const Distributions& askers, std::string_view name);

}  // namespace gpudibs::packages
