#pragma once

#include <functional>
#include <optional>
#include <string>

#include "platform/child.hpp"
#include "platform/deadline.hpp"

namespace gpudibs::platform {

struct Output {
  std::string text;           ///< standard output and standard error together
  std::optional<int> status;  ///< absent if the child was killed, at the deadline or for too much output
};

/// Runs a program, given by its path, and returns its output. At the deadline the child is killed but not
/// waited for, since a process that is stuck in a driver can't die.
Output capture(const Command& command, Deadline& deadline, const std::string& awaited);

/// As `capture`, but runs `body` in a forked child. The text that `body` returns is the output.
Output capture_forked(const std::function<std::string()>& body, Deadline& deadline,
                      const std::string& awaited);

}  // namespace gpudibs::platform
