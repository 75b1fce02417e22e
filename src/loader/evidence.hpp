#pragma once

#include <optional>
#include <string>

#include "loader/link_map.hpp"
#include "packages/environment.hpp"

// A failure of the loader, in words.
namespace gpudibs::loader {

/// `torch/lib/libc10.so (torch 2.6.0)`.
std::string describe_file(const std::string& path, const packages::PythonEnvironment& environment);

/// The library that should have had what is missing. Of several, it is the one with the most similar symbol.
std::optional<Place> library_at_fault(const Failure& failure);

std::string describe(const Failures& failures, const std::optional<Place>& at_fault,
                     const packages::PythonEnvironment& environment, ElfCache& files);

}  // namespace gpudibs::loader
