#pragma once

#include <optional>
#include <vector>

#include "base/errors.hpp"
#include "loader/simulate.hpp"

// Problems that the packages' records show, even where the dynamic loader would not fail.
namespace gpudibs::loader {

/// Why the subject's GPU libraries would never be opened: a build for CPUs replaced them, the package refuses
/// its own parts, or they are for another Python.
std::optional<Problem> wrong_files(const Subject& subject);

/// Why a package whose libraries load would still refuse to be imported: the host is for another CUDA.
std::optional<Problem> other_cuda_than_host(const Subject& subject);

/// Warnings about a package that loads, such as an overwritten file or an unmet requirement.
std::vector<Problem> doubts(const Subject& subject, const Simulation& simulation);

}  // namespace gpudibs::loader
