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
  std::vector<std::string> names{};  ///< those that it answers to, now that it is loaded
  std::optional<std::size_t> loaded_by{};
  std::vector<std::size_t> dependencies{};
};

struct Failure {
  enum class Kind : std::uint8_t { missing_library, invalid_library, missing_version, missing_symbol };
  Kind kind = Kind::missing_library;
  Place requester{};
  std::string name{};              ///< of the library, version or symbol
  std::vector<Place> providers{};  ///< the libraries that should have had it
};

using Failures = std::vector<Failure>;

enum class Scope : std::uint8_t { local, global };

class LinkMap {
 public:
  /// Where a library that the loader can't find may have been opened from beforehand.
  using Fallback = std::function<std::optional<std::string>(const std::string& name)>;

  /// Both must outlive it. With `assume_driver`, NVIDIA's driver is taken to be there, with all its symbols.
  LinkMap(ElfCache& files, const SearchPaths& paths, bool assume_driver)
      : files_(files), paths_(paths), assume_driver_(assume_driver) {}

  /// Starts a program, with LD_PRELOAD. What could be loaded stays, also on failure.
  Failures start(const std::string& program);

  /// As `dlopen` with RTLD_NOW, called from the library at `caller`. On failure nothing changes. It reports
  /// all missing libraries, or else the first other fault.
  Failures open(const std::string& name, Scope scope, const Fallback& fallback = {},
                std::optional<std::size_t> caller = {});

  /// In the order of loading.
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
