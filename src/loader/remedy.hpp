#pragma once

#include <optional>
#include <string>

#include "loader/link_map.hpp"
#include "loader/subject.hpp"

namespace gpudibs::loader {

/// Finds the fixes for a failure to load. The result's `cause` has only what the installed packages' metadata
/// adds to the explanation, such as an unmet requirement, and may be empty.
Fault diagnose(const Failures& failures, const std::optional<Place>& at_fault, const Subject& subject,
               ElfCache& files);

/// Reports a library that is not as its package installed it: another package overwrote it, or somebody did.
std::optional<Fault> altered(const std::string& path, const Subject& subject);

/// The shell command that puts `folders` at the front of LD_LIBRARY_PATH.
std::string add_to_library_path(const std::vector<std::string>& folders);

}  // namespace gpudibs::loader
