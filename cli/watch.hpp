#pragma once

#include <functional>
#include <string>

#include "command.hpp"

namespace gpudibs::cli {

/// Shows the text from `frame` at each --interval, until a signal ends the process. If `frame` is slow, the
/// pause grows to ten times the call's duration, up to 30 s. On a terminal each frame replaces the last. If
/// the GPU driver fails, its error is shown, never an old reading.
[[noreturn]] void watch(const Invocation& invocation, const std::function<std::string()>& frame);

}  // namespace gpudibs::cli
