#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "packages/distribution.hpp"
#include "platform/python.hpp"

namespace gpudibs::packages {

using Distributions = std::vector<const Distribution*>;

/// A shared library, and a distribution whose record lists it.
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

  /// Python's version as the file names of extension modules have it: `311` for 3.11.
  [[nodiscard]] std::string python_tag() const;

  /// A message for each record of a distribution that is damaged.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// The distribution with this normalised name. Null if it is not installed.
  [[nodiscard]] const Distribution* find(std::string_view name) const;

  /// The recorded shared libraries with this file name, including any that have since been deleted.
  [[nodiscard]] std::vector<Listing> libraries_named(std::string_view name) const;

  /// Each distribution whose record lists the library at `path`, first the one whose copy is now on disk.
  [[nodiscard]] std::vector<Listing> listings_of(const std::string& path) const;
  [[nodiscard]] const Distribution* owner_of(const std::string& path) const;

  /// `roots`, followed by every installed distribution that they require, directly or not. Null roots are
  /// dropped. With `extras`, the requirements of extras count too.
  [[nodiscard]] Distributions with_requirements(Distributions roots, bool extras) const;

  /// The folder of a top-level package.
  [[nodiscard]] std::optional<std::string> folder_of(std::string_view module) const;

  /// The text of a file in a top-level package's folder. Empty if there is no such file.
  [[nodiscard]] std::string read(std::string_view module, const char* file) const;

  /// A path as messages show it: relative to `site-packages` if it is in there.
  [[nodiscard]] std::string show(const std::string& path) const;

  /// A shell command that runs pip or uv on this environment: `pip ACTION WORDS`, with `words` quoted.
  [[nodiscard]] std::string pip(std::string_view action, const std::vector<std::string>& words) const;

  /// The remedy "Run `pip ACTION WORDS`", with the command that `pip` gives.
  [[nodiscard]] std::string run_pip(std::string_view action, const std::vector<std::string>& words) const {
    return "Run `" + pip(action, words) + '`';
  }

 private:
  platform::Python python_;
  std::vector<std::string> warnings_;
  std::vector<Distribution> distributions_;
  std::multimap<std::string_view, Listing> libraries_;  // by file name
};

/// A requirement, and the distribution that has it.
struct Pin {
  const Distribution* by;
  const Requirement* requirement;
};

/// The strictest requirement that any of `askers` has on `name`: an exact version beats a range.
std::optional<Pin> find_pin(const Distributions& askers, std::string_view name);

}  // namespace gpudibs::packages
