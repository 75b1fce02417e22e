#pragma once

#include <optional>
#include <vector>

#include "base/errors.hpp"
#include "loader/simulate.hpp"

// Problems that installed Python packages' metadata shows, even where the dynamic loader would not fail.
namespace gpudibs::loader {

/// Why a package's GPU libraries would never be opened: a CPU-only build overwrote them, the package would
/// first reject the versions of other installed packages, or the libraries are for another Python.
std::optional<Problem> wrong_files(const Subject& subject);

/// Why a package whose libraries load would still fail to import: it and torch are for different CUDAs.
std::optional<Problem> other_cuda_than_host(const Subject& subject);

/// Warnings about a package that loads, such as an overwritten file or an unmet requirement.
std::vector<Problem> doubts(const Subject& subject, const Simulation& simulation);

}  // namespace gpudibs::loader
