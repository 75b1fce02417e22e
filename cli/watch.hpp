#pragma once

#include <functional>
#include <string>

#include "command.hpp"

namespace gpudibs::cli {

/// Shows the text from `frame` at each --interval, until a signal ends the process. After a slow frame it
/// rests ten times as long as that took. On a terminal each frame replaces the last. If the driver fails, its
/// error is shown, never an old reading.
[[noreturn]] void watch(const Invocation& invocation, const std::function<std::string()>& frame);

}  // namespace gpudibs::cli
