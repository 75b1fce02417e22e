#pragma once

#include <string>
#include <utility>
#include <vector>

#include "gpudibs/sweep.hpp"
#include "model/outcome.hpp"

namespace gpudibs::sweeps {

/// An attempt at a job that has ended: the job's number in its list, and the outcome.
using Attempt = std::pair<std::size_t, Outcome>;

/// Draws which job ran on which GPU when, as SVG. Pauses of over a minute in which nothing ran are left out.
std::string draw_timeline(const std::vector<Attempt>& attempts, const JobList& jobs);

}  // namespace gpudibs::sweeps
