#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gpudibs/decision.hpp"
#include "platform/deadline.hpp"
#include "platform/file.hpp"

namespace gpudibs::platform {

struct Output {
  std::string text;  ///< standard output and standard error together
  /// The exit status, or 128 plus the signal. Absent if the child was killed at the deadline.
  std::optional<int> status;
};

/// Runs a program, given by its path, with no input. A child that overruns is killed and not waited for,
/// since one that is stuck in a driver can't die.
Output capture(const std::vector<std::string>& arguments, Deadline& deadline, const std::string& awaited);

/// The same for a function that runs in a forked child and returns the child's text.
Output capture_forked(const std::function<std::string()>& body, Deadline& deadline,
                      const std::string& awaited);

/// Runs `body` in a forked child, which then exits: with 1 if it throws. Gives the child's pid.
int fork_to(const std::function<void()>& body);

/// Waits for a child to end. Gives its wait status, or 0 where the host program ignores SIGCHLD.
int reap(int pid);

/// Removes the handlers and the blocks that a forked child has from its parent.
void reset_signals();

/// Starts a program as exec or posix_spawn does, and gives an errno or 0.
using Start = std::function<int(const char* path, char** arguments, char** environment)>;

/// Starts a command as a shell would, with some variables replaced.
int start_with(const std::vector<std::string>& command, const Environment& changes, const Start& start);

/// Replaces this process with a command. Returns errno if it can't.
int execute(const std::vector<std::string>& command, const Environment& changes);

/// Why `execute` would not find or could not run a program, as an errno; 0 if it could.
int why_not_executable(const std::string& program);

/// Looks along PATH.
std::optional<std::string> find_program(const std::string& name);

/// A wait status as a shell reports it.
int exit_status(int wait_status);

}  // namespace gpudibs::platform
