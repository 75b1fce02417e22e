#pragma once

#include <string>
#include <string_view>
#include <system_error>

#include "platform/child.hpp"

// A job's command can begin with `NAME=value` words, as in a shell.
namespace gpudibs::jobs {

bool is_assignment(std::string_view word);

/// The command without its leading `NAME=value` words. Values can be secrets, so other users see only this.
platform::Command without_assignments(platform::Command command);

/// The command as `exec` needs it: with `env` in front, if it begins with `NAME=value`.
platform::Command runnable(platform::Command command);

/// Why the command would not start, if so. Throws InputError if it names no program, or sets a GPU mask.
std::error_code check_command(const platform::Command& command);

/// Throws InputError if the command would not start, so that a typo does not wait its turn in the queue.
void require_runnable(const platform::Command& command);

/// The path of the program that `command` would run in `directory`; empty if there is none. For a script that
/// begins with `#!/usr/bin/env`, the result is `SCRIPT under INTERPRETER`.
std::string program_of(const platform::Command& command, const std::string& directory);

}  // namespace gpudibs::jobs
