#pragma once

#include <string>

#include "gpudibs/probe.hpp"
#include "model/probe_result.hpp"

namespace gpudibs {

/// Reads a saved machine from a file, standard input or `demo_machine`. The GPU mask is not applied.
ProbeResult read_saved(const std::string& path, const Options& options);

/// The invented 8-GPU server that `--demo` shows.
Machine example_machine();

}  // namespace gpudibs
