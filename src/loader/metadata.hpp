#pragma once

#include <optional>
#include <vector>

#include "base/errors.hpp"
#include "loader/simulate.hpp"

// What the packages' records show, apart from any failure of the loader.
namespace gpudibs::loader {

/// Why the files that it needs for a GPU are never opened, whether they would load or not.
std::optional<Problem> wrong_files(const Subject& subject);

/// Why a package refuses to go on once its files have loaded.
std::optional<Problem> refusal(const Subject& subject);

/// What is amiss with a package that loads.
std::vector<Problem> doubts(const Subject& subject, const Simulation& simulation);

}  // namespace gpudibs::loader
