#pragma once

#include <optional>
#include <string>

#include "base/errors.hpp"
#include "loader/link_map.hpp"
#include "loader/subject.hpp"

namespace gpudibs::loader {

/// Finds the remedy for a failure of the loader. The result's cause is what the packages' records add to the
/// loader's own evidence, and may be empty.
Problem diagnose(const Failures& failures, const std::optional<Place>& at_fault, const Subject& subject,
                 ElfCache& files);

/// If one distribution overwrote another's library at `path`: which did, and how to restore the right one.
std::optional<Problem> overwritten(const std::string& path, const Subject& subject);

/// The shell command that puts `folders` at the front of LD_LIBRARY_PATH.
std::string add_to_library_path(const std::vector<std::string>& folders);

}  // namespace gpudibs::loader
