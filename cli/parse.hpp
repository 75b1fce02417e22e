#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"

namespace gpudibs::cli {

/// Throws an InputError that suggests a near name.
const Subcommand& find_command(std::string_view name);

/// Removes the command's name from the arguments. With none, the command is `status`.
const Subcommand& take_command(std::vector<std::string>& arguments);

Invocation parse(const Subcommand& command, std::vector<std::string> arguments);

}  // namespace gpudibs::cli
