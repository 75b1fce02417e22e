#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "packages/distribution.hpp"
#include "platform/python.hpp"

namespace gpudibs::packages {

using Distributions = std::vector<const Distribution*>;

/// A shared library, and an installed Python package that lists it among its files.
struct Listing {
  const Distribution* distribution;
  const RecordedFile* file;
};

/// The packages that pip or conda installed for one Python interpreter.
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

  /// The shared libraries with this file name that installed packages list, even if since deleted.
  [[nodiscard]] std::vector<Listing> libraries_named(std::string_view name) const;

  /// Each installed package that lists the library at `path` among its files. One may have overwritten
  /// another's copy, so those that list the size of the file now on disk come first.
  [[nodiscard]] std::vector<Listing> listings_of(const std::string& path) const;
  [[nodiscard]] const Distribution* owner_of(const std::string& path) const;

  /// `roots`, followed by every installed package that they require, directly or not. Null roots are dropped.
  /// With `extras`, optional requirements count too, as for `pip install NAME[gpu]`.
  [[nodiscard]] Distributions with_requirements(Distributions roots, bool extras) const;

  /// The folder of a top-level package.
  [[nodiscard]] std::optional<std::string> folder_of(std::string_view module) const;

  /// The text of a file in a top-level package's folder. Empty if there is no such file.
  [[nodiscard]] std::string read(std::string_view module, const char* file) const;

  /// A path as messages show it: relative to `site-packages` if it is in there.
  [[nodiscard]] std::string show(const std::string& path) const;

  /// A shell command that runs pip or uv on this environment: `pip ACTION WORDS`, with `words` quoted.
  [[nodiscard]] std::string pip(std::string_view action, const std::vector<std::string>& words) const;

  /// The advice "Run `COMMAND`" for an error message, where COMMAND is `pip(action, words)`.
  [[nodiscard]] std::string run_pip(std::string_view action, const std::vector<std::string>& words) const {
    return "Run `" + pip(action, words) + '`';
  }

 private:
  platform::Python python_;
  std::vector<std::string> warnings_;
  std::vector<Distribution> distributions_;
  std::multimap<std::string_view, Listing> libraries_;  // by file name
};

/// A requirement on some package, and the installed package that declares the requirement.
struct Pin {
  const Distribution* by;
  const Requirement* requirement;
};

/// The strictest requirement that any of `askers` has on `name`: an exact version beats a range.
std::optional<Pin> find_pin(const Distributions& askers, std::string_view name);

}  // namespace gpudibs::packages
