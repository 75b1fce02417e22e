#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"

namespace gpudibs::cli {

inline constexpr std::string_view tagline =
    "pick the right GPU, hold it, and know that the job will work there";

/// A command's options, in the order in which help shows them. No option is in two groups.
struct OptionGroups {
  std::vector<Option> most_used;
  std::vector<Option> others;
  std::vector<Option> request;  ///< the options for choosing GPUs, except those in `most_used`
};

OptionGroups option_groups(const Subcommand& command);

/// The paragraph that says what a command does.
std::string_view description_of(const Subcommand& command);

std::string help(const Subcommand& command);

/// An option as help shows it, such as `-n, --count N`.
std::string spelling(const Option& option);

}  // namespace gpudibs::cli
