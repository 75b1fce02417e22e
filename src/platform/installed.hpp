#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/probe.hpp"

// Finds installed libraries and Python packages, without loading any of them.
namespace gpudibs::platform {

/// The package folders of every Python that `find_pythons` finds.
std::vector<std::string> python_folders(const Options& options);

/// The paths of the libraries in /etc/ld.so.cache, the preferred ones first.
std::vector<std::string> loader_cache();
std::vector<std::string> parse_loader_cache(std::string_view cache);

/// The paths of the shared libraries that the loader would find.
std::vector<std::string> system_libraries();

/// The files in `folder` that are named as shared libraries. Windows also looks in the `bin` beside a `lib`.
std::vector<std::string> libraries_in(const std::string& folder);

/// The paths of the system's shared libraries, followed by those that conda and pip installed.
std::vector<std::string> installed_libraries(const Options& options);

/// Whether the file `name` is the library `stem`, as a `.so`, a `.dylib`, a DLL or a wheel's hashed copy.
bool is_library_named(std::string_view name, std::string_view stem);

/// The first of `libraries` that is named `stem`, apart from the CUDA toolkit's stubs.
std::optional<std::string> find_library(const std::vector<std::string>& libraries, std::string_view stem);

}  // namespace gpudibs::platform
