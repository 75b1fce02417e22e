#pragma once

#include <string>

namespace gpudibs::sweeps {

/// Rewrites a line for `bash -o pipefail`, so that a writer that got SIGPIPE, as before `| head`, has not
/// failed, and a background command that fails before the line ends fails the line. Most lines stay as they
/// are.
std::string with_true_statuses(const std::string& line);

}  // namespace gpudibs::sweeps
