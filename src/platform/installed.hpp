#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/probe.hpp"

// Where software is installed. Nothing here runs or loads any of it.
namespace gpudibs::platform {

/// The package folders of all that `find_pythons` gives.
std::vector<std::string> python_folders(const Options& options);

/// The paths in ld.so.cache, the preferred ones first.
std::vector<std::string> loader_cache();
std::vector<std::string> parse_loader_cache(std::string_view cache);

/// The paths of the shared libraries that the loader would find.
std::vector<std::string> system_libraries();

/// The files that may be shared libraries, of a folder that is `lib` on Linux.
std::vector<std::string> libraries_in(const std::string& folder);

/// The system's, and then the ones of conda and pip.
std::vector<std::string> installed_libraries(const Options& options);

/// Whether a file's name is `stem` and then `.so`, `.dylib`, or a dash and the hash that wheels add; or
/// is that library's DLL.
bool is_library_named(std::string_view name, std::string_view stem);

/// The first of that name that is no link stub.
std::optional<std::string> find_library(const std::vector<std::string>& libraries, std::string_view stem);

}  // namespace gpudibs::platform
