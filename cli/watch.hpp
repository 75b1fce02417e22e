#pragma once

#include <functional>
#include <string>

#include "command.hpp"

namespace gpudibs::cli {

/// Shows `frame` again and again until a signal ends the process: in place on a terminal, else one after
/// another. A driver error is shown in place of a frame, never an old reading.
[[noreturn]] void watch(const Invocation& invocation, const std::function<std::string()>& frame);

}  // namespace gpudibs::cli
