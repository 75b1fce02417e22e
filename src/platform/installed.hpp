#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/probe.hpp"

// Finds installed libraries and Python packages, without loading any of them.
namespace gpudibs::platform {

/// The folders, such as `site-packages`, that hold the packages of each Python that `find_pythons` finds.
std::vector<std::string> python_folders(const Options& options);

/// The paths of the libraries in /etc/ld.so.cache, the preferred ones first.
std::vector<std::string> loader_cache();
std::vector<std::string> parse_loader_cache(std::string_view cache);

/// The paths of the shared libraries that the loader would find.
std::vector<std::string> system_libraries();

/// The files in `folder` whose names are those of shared libraries. On Windows, if `folder` is a `lib`, the
/// `bin` beside it is searched too.
std::vector<std::string> libraries_in(const std::string& folder);

/// The paths of the system's shared libraries, followed by those that conda and pip installed.
std::vector<std::string> installed_libraries(const Options& options);

/// Whether the file `name` is the library `stem`: a `.so`, a `.dylib`, a DLL, or a copy that a Python wheel
/// bundles with a hash in its name.
bool is_library_named(std::string_view name, std::string_view stem);

/// The first of `libraries` that is named `stem`, apart from the CUDA toolkit's stubs.
std::optional<std::string> find_library(const std::vector<std::string>& libraries, std::string_view stem);

}  // namespace gpudibs::platform
