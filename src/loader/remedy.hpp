#pragma once

#include <optional>
#include <string>

#include "base/errors.hpp"
#include "loader/link_map.hpp"
#include "loader/subject.hpp"

namespace gpudibs::loader {

/// What the packages' records add to a failure, which may be nothing, and what to do about it.
Problem diagnose(const Failures& failures, const std::optional<Place>& at_fault, const Subject& subject,
                 ElfCache& files);

/// For a file that one distribution installed over another's. `Subject` says which of them to keep.
std::optional<Problem> overwritten(const std::string& path, const Subject& subject);

/// How to get a build of an extension that suits the installed torch, or the torch that suits it.
Problem built_for_another_torch(const packages::Distribution* extension, const Subject& subject);

/// The shell command that puts these first.
std::string add_to_library_path(const std::vector<std::string>& folders);

/// "Run `pip install ...`".
std::string run_pip(const packages::PythonEnvironment& environment, std::string_view action,
                    const std::vector<std::string>& words);

}  // namespace gpudibs::loader
