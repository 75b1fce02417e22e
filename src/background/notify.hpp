#pragma once

#include <optional>
#include <string>

#include "gpudibs/background.hpp"

namespace gpudibs::background {

/// Runs the shell command of `--notify` for a job that has ended, and kills it if it takes too long. Returns
/// what went wrong, if anything did.
std::optional<std::string> notify(const std::string& command, const Job& job, const Options& options);

}  // namespace gpudibs::background
