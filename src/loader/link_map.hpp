#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "loader/elf_cache.hpp"
#include "loader/search.hpp"

// glibc's dynamic loader, simulated for one process.
namespace gpudibs::loader {

struct Library {
  Place place{};
  std::vector<std::string> names{};  ///< its soname, and each name by which it has been asked for
  std::optional<std::size_t> loaded_by{};
  std::vector<std::size_t> dependencies{};
};

struct Failure {
  enum class Kind : std::uint8_t { missing_library, invalid_library, missing_version, missing_symbol };
  Kind kind = Kind::missing_library;
  Place requester{};
  std::string name{};              ///< the library, version or symbol that could not be had
  std::vector<Place> providers{};  ///< the libraries that were expected to provide `name`
};

using Failures = std::vector<Failure>;

enum class Scope : std::uint8_t { local, global };

class LinkMap {
 public:
  /// Given a library that the search did not find, returns a copy that the package's code may have preloaded.
  using Fallback = std::function<std::optional<std::string>(const std::string& name)>;

  /// `files` and `paths` must outlive the map. `assume_driver` makes NVIDIA's driver count as installed.
  LinkMap(ElfCache& files, const SearchPaths& paths, bool assume_driver)
      : files_(files), paths_(paths), assume_driver_(assume_driver) {}

  /// Loads a program, its dependencies and LD_PRELOAD. On failure, the libraries found so far stay loaded.
  Failures start(const std::string& program);

  /// Simulates `dlopen` with RTLD_NOW, called from the library whose index is `caller`. On failure no library
  /// is added, and the result has every missing library, or else the first missing version or symbol.
  Failures open(const std::string& name, Scope scope, const Fallback& fallback = {},
                std::optional<std::size_t> caller = {});

  /// The loaded libraries, in the order in which they were loaded.
  [[nodiscard]] const std::vector<Library>& libraries() const { return libraries_; }

  [[nodiscard]] bool needed_the_driver() const { return needed_the_driver_; }

 private:
  using Indices = std::vector<std::size_t>;

  std::optional<std::size_t> map(const std::string& name, std::optional<std::size_t> requester,
                                 const Fallback& fallback, Failures& failures);
  std::size_t add(Place place, const std::string& name, std::optional<std::size_t> requester);
  void map_dependencies(std::size_t first, const Fallback& fallback, Failures& failures);
  [[nodiscard]] std::vector<Place> search(const std::string& name,
                                          std::optional<std::size_t> requester) const;
  [[nodiscard]] std::optional<std::size_t> named(const std::string& name) const;
  [[nodiscard]] Indices with_dependencies(Indices roots) const;
  [[nodiscard]] Failures link(std::size_t first, const Indices& scope) const;
  [[nodiscard]] std::optional<Failure> check_versions(const Library& library) const;
  [[nodiscard]] std::optional<Failure> check_symbols(const Library& library, const Indices& scope) const;

  ElfCache& files_;
  const SearchPaths& paths_;
  bool assume_driver_;
  bool needed_the_driver_ = false;
  bool has_program_ = false;
  unsigned machine_ = 0;
  std::vector<Library> libraries_;
  Indices global_;
};

/// Whether a library comes with NVIDIA's driver.
bool is_driver_library(std::string_view name);

/// Whether a symbol is of Python's C API.
inline bool is_python_symbol(std::string_view name) {
  return name.starts_with("Py") || name.starts_with("_Py");
}

}  // namespace gpudibs::loader
