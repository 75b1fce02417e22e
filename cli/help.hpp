#pragma once

#include <string>

#include "command.hpp"

namespace gpudibs::cli {

inline constexpr std::string_view tagline =
    "pick the right GPU, hold it, and know that the job will work there";

std::string help(const Subcommand& command);

/// `-n, --count N`.
std::string spelling(const Option& option);

}  // namespace gpudibs::cli
