#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"

namespace gpudibs::cli {

/// The command of this name. If there is none, throws an InputError that suggests a similar name.
const Subcommand& find_command(std::string_view name);

/// Removes the command's name from the arguments, and returns that command. The default is `status`.
const Subcommand& take_command(std::vector<std::string>& arguments);

Invocation parse(const Subcommand& command, std::vector<std::string> arguments);

}  // namespace gpudibs::cli
