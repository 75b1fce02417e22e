#pragma once

#include <optional>
#include <string>

#include "base/errors.hpp"
#include "loader/link_map.hpp"
#include "loader/subject.hpp"

namespace gpudibs::loader {

/// Finds the remedy for a failure to load. The result's `cause` has only what the installed packages'
/// metadata adds to the explanation, such as an unmet requirement, and may be empty.
Problem diagnose(const Failures& failures, const std::optional<Place>& at_fault, const Subject& subject,
                 ElfCache& files);

/// If installing one Python package overwrote another's library at `path`: which did, and how to repair it.
std::optional<Problem> overwritten(const std::string& path, const Subject& subject);

/// The shell command that puts `folders` at the front of LD_LIBRARY_PATH.
std::string add_to_library_path(const std::vector<std::string>& folders);

}  // namespace gpudibs::loader
