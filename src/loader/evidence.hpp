#pragma once

#include <optional>
#include <string>

#include "loader/link_map.hpp"
#include "packages/environment.hpp"

// Describes in words why the simulated loader failed.
namespace gpudibs::loader {

/// A file's path and the Python package that owns it, for a message: `numpy/core/libm.so (numpy 2.1.0)`.
std::string describe_file(const std::string& path, const packages::PythonEnvironment& environment);

/// The library that should have provided a missing symbol or version, or that is damaged. Of several
/// candidates, the one that exports the most similar name is chosen.
std::optional<Place> library_at_fault(const Failure& failure);

std::string describe(const Failures& failures, const std::optional<Place>& at_fault,
                     const packages::PythonEnvironment& environment, ElfCache& files);

}  // namespace gpudibs::loader
