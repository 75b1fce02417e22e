#pragma once

#include <optional>

#include "loader/elf_cache.hpp"
#include "loader/subject.hpp"

// Extension modules that the dynamic loader accepts, but Python or NumPy does not.
namespace gpudibs::loader {

/// Reports a package whose extension modules are all tagged for another version of Python.
std::optional<Fault> built_for_another_python(const Subject& subject);

/// Reports a module that the package always imports, and whose file has no `PyInit_` function for that name.
std::optional<Fault> lacks_entry_point(const Subject& subject, ElfCache& files);

/// Reports an extension of a distribution that was compiled for NumPy 1, if NumPy 2 or later is installed.
std::optional<Fault> built_for_numpy_1(const packages::PythonEnvironment& environment,
                                       const Distribution& distribution);

}  // namespace gpudibs::loader
