#pragma once

#include <optional>
#include <vector>

#include "loader/simulate.hpp"

// Problems that installed Python packages' metadata shows, even where the dynamic loader would not fail.
namespace gpudibs::loader {

/// Why a package's libraries would be of no use, although the loader might accept them: a CPU-only build
/// overwrote them, the package rejects the version of another, or they are for another Python or NumPy.
std::optional<Fault> wrong_files(const Subject& subject, ElfCache& files);

/// Why a package whose libraries load would still not work: its parts are for different versions of CUDA.
std::optional<Fault> mixed_cuda(const Subject& subject, const Simulation& simulation);

/// Warnings about a package that loads, such as that one of its files was overwritten.
std::vector<Fault> doubts(const Subject& subject, const Simulation& simulation);

}  // namespace gpudibs::loader
