#pragma once

#include <string>
#include <string_view>
#include <system_error>

#include "platform/child.hpp"

// A job's command can begin with `NAME=value` words, as in a shell.
namespace gpudibs::jobs {

bool is_assignment(std::string_view word);

/// From the program on. Values can be secrets, so this is also what others may see.
platform::Command without_assignments(platform::Command command);

/// As it is given to `exec`.
platform::Command runnable(platform::Command command);

/// Why it would not start; no error if it would. Throws InputError if it names no program, or sets a mask.
std::error_code check_command(const platform::Command& command);

/// The same as an InputError, so that a typo does not wait its turn.
void require_runnable(const platform::Command& command);

/// The file that would run from that folder, and the interpreter if PATH chooses that. Empty if there is
/// none.
std::string program_of(const platform::Command& command, const std::string& directory);

}  // namespace gpudibs::jobs
