#pragma once

#include <string>

namespace gpudibs::sweeps {

/// The line for `bash -o pipefail`, with two amendments. A writer that got SIGPIPE, as before `| head`, has
/// not failed. And a command that the line put in the background counts, if it has failed by the line's end.
/// Most lines need neither, and stay as they are.
std::string with_true_statuses(const std::string& line);

}  // namespace gpudibs::sweeps
