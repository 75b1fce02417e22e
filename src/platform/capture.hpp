#pragma once

#include <functional>
#include <optional>
#include <string>

#include "platform/child.hpp"
#include "platform/deadline.hpp"

namespace gpudibs::platform {

struct Output {
  std::string text;           ///< standard output and standard error together
  std::optional<int> status;  ///< absent if the child was killed at the deadline
};

/// Runs a program, given by its path, with no input. A child that overruns is killed and not waited for,
/// since one that is stuck in a driver can't die.
Output capture(const Command& command, Deadline& deadline, const std::string& awaited);

/// The same for a function, which runs in a forked child and returns the child's text.
Output capture_forked(const std::function<std::string()>& body, Deadline& deadline,
                      const std::string& awaited);

}  // namespace gpudibs::platform
